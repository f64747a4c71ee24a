"""Whether a scorer notices that a picture was made worse."""

import torch

from ...models import Scorer
from ...models.degradations import DEGRADATIONS
from ...models.pixels import Pixels, working_copy
from ...models.tensors import to_frames, to_pixels

SIZE = (256, 256)
STRENGTH = 0.5


def lowers_score(scorer: Scorer, pixels: Pixels) -> dict[str, bool]:
    """For each degradation, whether the picture scores lower with it than without."""
    clean = working_copy(pixels, SIZE)
    frames, strength = to_frames(clean[None]), torch.full((1, 1, 1, 1), STRENGTH)
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(0)
        degraded = [to_pixels(degrade(frames, strength))[0] for degrade in DEGRADATIONS.values()]
    before, *after = scorer.batch([clean, *degraded])
    return {name: bool(score < before) for name, score in zip(DEGRADATIONS, after, strict=True)}
