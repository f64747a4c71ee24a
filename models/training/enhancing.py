"""The generator's objective, on pairs of a raw picture and its reference."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ..enhancer.correction import Correction
from ..enhancer.discriminator import Discriminator
from ..enhancer.perceptual import PerceptualLoss
from ..networks import Network
from ..simulator.water import strobe_lit, sunlit
from ..tensors import luma, to_frames, uniform
from .augmentation import chance, reframe
from .objective import Batch, Loss, Objective

NUDGED = 0.2
"""The share of a batch on which steadiness is measured."""


@dataclass(frozen=True)
class EnhancerLosses:
    """The weights of the terms, and how pairs are varied. The defaults are the paper's (eq. 13)."""

    adversarial: float = 1.0
    l1: float = 0.7
    perceptual: float = 0.3
    backbone: str = "timm/vgg19.tv_in1k"
    structure: float = 0.0
    """One minus SSIM, over 8×8 tiles."""
    cast: float = 0.0
    """The error in colour over large tiles, to which the eye is keener than L1 is."""
    laser: float = 0.0
    """How far a red laser dot, wherever it fell, would be from showing red."""
    smoothness: float = 0.0
    """The curvature of the estimated maps, which is what shows as halos."""
    steadiness: float = 0.0
    """How much the correction changes, and so flickers, if a frame shifts. For coarse maps only."""
    smallest_crop: float = 1.0
    turned: float = 0.0
    jitter: float = 0.0
    """The largest change to an input's exposure, and to its gamma channel by channel."""
    blend: float = 0.0
    """Half of the inputs are moved up to this share of the way to their reference, or from it."""
    strobe_lit: float = 0.0
    """The share of inputs that are simulated from their reference, under a strobe."""
    sunlit: float = 0.0
    unchanged: float = 0.0
    """The share of inputs that are their reference, so that good frames are left alone."""
    grey: float = 0.0


class EnhancerObjective(Objective):
    def __init__(self, network: Network, weights: EnhancerLosses) -> None:
        super().__init__()
        self.network = network
        self.weights = weights
        self.discriminator = Discriminator() if weights.adversarial else None
        self.perceptual = PerceptualLoss(weights.backbone) if weights.perceptual else None

    def learners(self) -> dict[str, nn.Module]:
        critic = {} if self.discriminator is None else {"discriminator": self.discriminator}
        return super().learners() | critic

    def losses(self, batch: Batch) -> Iterator[Loss]:
        raw, reference = self.vary(paired(batch))
        twins = raw[: math.ceil(NUDGED * len(raw)) if self.weights.steadiness else 0]
        frames = torch.cat([raw, twins])
        correction = self.network(torch.cat([raw, nudged(twins)]))
        with torch.autocast(raw.device.type, enabled=False):
            enhanced, again = correction(frames).split([len(raw), len(twins)])

        terms = {"l1": F.l1_loss(enhanced, reference)}
        if self.discriminator is not None:
            real = F.softplus(-self.discriminator(raw, reference)).mean()
            fake = F.softplus(self.discriminator(raw, enhanced.detach())).mean()
            yield Loss("discriminator", real + fake, {"discriminator": real + fake})
            terms["adversarial"] = F.softplus(-self.discriminator(raw, enhanced)).mean()
        if self.perceptual is not None:
            terms["perceptual"] = self.perceptual(enhanced, reference)
        if self.weights.structure:
            terms["structure"] = 1 - tiled_ssim(enhanced, reference)
        if self.weights.cast:
            error = F.avg_pool2d(enhanced - reference, 16)
            terms["cast"] = (error - luma(error)).abs().mean()
        if self.weights.laser:
            terms["laser"] = faded_lasers(correction, frames)
        if self.weights.smoothness:
            bends = [correction.terms.diff(n=2, dim=axis).abs().mean() for axis in (2, 3)]
            terms["smoothness"] = bends[0] + bends[1]
        if self.weights.steadiness:
            terms["steadiness"] = F.l1_loss(again, enhanced[: len(again)])
        weighted = [getattr(self.weights, name) * term for name, term in terms.items()]
        yield Loss("network", torch.stack(weighted).sum(), terms)

    def validate(self, network: Network, batches: Iterable[Batch]) -> dict[str, float]:
        errors = []
        for batch in batches:
            width, height = network.config.size
            raw, reference = F.adaptive_avg_pool2d(paired(batch), (height, width)).chunk(2, 1)
            errors.append((network(raw)(raw).clamp(0, 1) - reference).square().mean((1, 2, 3)))
        return {"psnr": -10 * torch.cat(errors).clamp(min=1e-10).log10().mean().item()}

    @torch.no_grad()
    def vary(self, pairs: Tensor) -> tuple[Tensor, Tensor]:
        share = self.weights
        with torch.autocast(pairs.device.type, enabled=False):
            pairs = reframe(pairs, self.network.config.size, share.smallest_crop, share.turned)
        raw, reference = (half.contiguous() for half in pairs.chunk(2, 1))
        if share.blend:
            way = chance(raw, 0.5) * uniform(raw, -share.blend / 3, share.blend)
            raw = raw.lerp(reference, way).clamp(0, 1)
        if share.jitter:
            gamma = uniform(raw, -1, 1) + uniform(raw, -0.5, 0.5, channels=3)
            exposure = torch.exp(share.jitter * uniform(raw, -1.5, 1))
            raw = (exposure * raw ** torch.exp(share.jitter * gamma / 1.5)).clamp(max=1)
        draw = uniform(raw, 0, 1).flatten()
        for remake, part in (
            (strobe_lit, share.strobe_lit),
            (sunlit, share.sunlit),
            (torch.clone, share.unchanged),
        ):
            chosen = (draw >= 0) & (draw < part)
            if chosen.any():
                raw[chosen] = remake(reference[chosen])
            draw -= part
        grey = chance(raw, share.grey).flatten()
        raw[grey], reference[grey] = luma(raw[grey]), luma(reference[grey])
        return raw, reference


def paired(batch: Batch) -> Tensor:
    """(n, 6, height, width): each input with its reference."""
    return to_frames(torch.cat([batch["input"], batch["reference"]], 3), batch["input"].device)


def nudged(frames: Tensor) -> Tensor:
    """As a moment later: moved by a pixel or two, and with other noise."""
    top, left = torch.randint(5, (2,)).tolist()
    moved = F.pad(frames, (left, 4 - left, top, 4 - top), "replicate")[..., 2:-2, 2:-2]
    return moved + 0.002 * torch.randn_like(moved)


def faded_lasers(correction: Correction, raw: Tensor) -> Tensor:
    """Dots are too small for the network to see, so the correction is tried on one in each tile."""
    red, green, blue = F.avg_pool2d(raw, 16).split(1, 1)
    dotted = torch.cat([torch.maximum(red, green) + 0.25, green, blue], 1)
    with torch.autocast(raw.device.type, enabled=False):
        shown = correction(dotted)
    faded = F.relu(0.15 - (shown[:, :1] - shown[:, 1:].amax(1, keepdim=True)))
    return (faded * (dotted[:, :1] <= 1)).mean()


def tiled_ssim(first: Tensor, second: Tensor) -> Tensor:
    """SSIM over tiles that do not overlap: a fraction of the cost, for nearly the same gradient."""
    mean_1, mean_2 = F.avg_pool2d(first, 8), F.avg_pool2d(second, 8)
    product, squares = mean_1 * mean_2, mean_1.square() + mean_2.square()
    covariance = F.avg_pool2d(first * second, 8) - product
    variances = F.avg_pool2d(first.square() + second.square(), 8) - squares
    brightness = (2 * product + 0.01**2) / (squares + 0.01**2)
    return (brightness * (2 * covariance + 0.03**2) / (variances + 0.03**2)).mean()
