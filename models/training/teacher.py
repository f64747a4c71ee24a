"""A slow scorer that learns well from few opinions, and so can label pictures for the DC-CNN."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from ..pixels import Pixels, working_copy
from ..runtime import reduced_precision
from ..tensors import to_frames

BACKBONE = "google/siglip-base-patch16-224"
LAYERS = 6
"""The later ones know what a picture shows, which tells no more of its quality."""
SIZE = (256, 192)


class Teacher:
    """Ridge regression on the means and deviations of a frozen backbone's features."""

    def __init__(self, pictures: Sequence[Pixels], mos: Sequence[float]) -> None:
        from transformers import SiglipVisionModel  # pyright: ignore[reportMissingImports]

        self.backbone = SiglipVisionModel.from_pretrained(
            BACKBONE, num_hidden_layers=LAYERS, vision_use_head=False
        ).eval()
        features = self.features(pictures)
        self.centre, self.scale = features.mean(0), features.std(0) * features.shape[1] ** 0.5
        self.mean = float(np.mean(mos))
        self.slopes = ridge(self.standard(features), torch.tensor(mos) - self.mean)

    def __call__(self, pictures: Sequence[Pixels]) -> list[float]:
        scores = self.standard(self.features(pictures)) @ self.slopes + self.mean
        return scores.clamp(0.02, 0.98).tolist()

    def standard(self, features: Tensor) -> Tensor:
        return (features - self.centre) / self.scale

    @torch.no_grad()
    def features(self, pictures: Sequence[Pixels]) -> Tensor:
        rows = []
        with reduced_precision(torch.device("cpu")):
            for start in range(0, len(pictures), 4):
                copies = np.stack([working_copy(p, SIZE) for p in pictures[start : start + 4]])
                states = self.backbone(
                    2 * to_frames(copies) - 1,
                    output_hidden_states=True,
                    interpolate_pos_encoding=True,
                ).hidden_states
                tokens = torch.cat(states[1:], 2).float()
                rows.append(torch.cat([tokens.mean(1), (tokens.std(1) + 1e-4).log()], 1))
        return torch.cat(rows)


def ridge(features: Tensor, targets: Tensor) -> Tensor:
    """The slopes for the penalty with the least leave-one-out error."""
    kernel, fits = features @ features.T, []
    for penalty in torch.logspace(-1.5, 1, 11):
        inverse = torch.linalg.inv(kernel + penalty * torch.eye(len(kernel)))
        dual = inverse @ targets
        fits.append((features.T @ dual, (dual / inverse.diag()).square().mean().sqrt().item()))
    return min(fits, key=lambda fit: fit[1])[0]
