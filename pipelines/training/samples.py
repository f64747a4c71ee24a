"""A sheet of pictures that shows what a trained network does."""

from collections.abc import Sequence

import cv2
import numpy as np
import torch

from ...models.pixels import Pixels
from ...models.tensors import to_frames, to_pixels
from ...models.weights import Weights
from .datasets import Opinion, Pair
from .loading import load


@torch.no_grad()
def sample_sheet(weights: Weights, examples: Sequence[Pair | Opinion]) -> Pixels:
    """A column for each example, which runs from the input down to what it should become."""
    network = weights.network().eval()
    size = (256, 192) if weights.kind == "decomposer" else network.config.size
    block = load(range(len(examples)), examples, size)
    frames = to_frames(block["input"])
    output = network(frames)
    if weights.kind == "enhancer":
        rows = [block["input"], to_pixels(output(frames)), block["reference"]]
    elif weights.kind == "decomposer":
        rows = [block["input"], to_pixels(output[:, :3]), to_pixels(output[:, [3, 3, 3]])]
    else:
        rows = [
            block["input"],
            [caption(f"predicted {score:.2f}", size[0]) for score in output.quality],
            [caption(f"given {score:.2f}", size[0]) for score in block["mos"]],
        ]
    return np.vstack([np.hstack(list(row)) for row in rows])


def caption(text: str, width: int) -> Pixels:
    strip = np.zeros((20, width, 3), np.uint8)
    return cv2.putText(strip, text, (4, 14), cv2.FONT_HERSHEY_SIMPLEX, 0.45, (255, 255, 255))
