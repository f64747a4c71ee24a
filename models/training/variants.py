"""New pictures from old, for the teacher to label."""

import random
from collections.abc import Sequence

import cv2
import numpy as np
import torch

from ..degradations import DEGRADATIONS
from ..enhancer.predictor import Enhancer
from ..pixels import Pixels, working_copy
from ..simulator.water import strobe_lit, sunlit
from ..tensors import to_frames, to_pixels, uniform
from .teacher import SIZE


def framed(*pictures: Pixels) -> list[Pixels]:
    """One random part of each picture, at the teacher's size, and mirrored half the time."""
    # A small picture enlarged would teach only that it is blurred.
    smallest = min(max(0.45, 0.8 * SIZE[0] / min(p.shape[1] for p in pictures)), 1)
    share = random.uniform(smallest, 1), random.uniform(smallest, 1) ** 0.5
    start = [random.uniform(0, 1 - side) for side in share]
    step, parts = random.choice([1, -1]), []
    for pixels in pictures:
        rows, columns = (
            slice(round(first * length), round((first + side) * length))
            for first, side, length in zip(start, share, pixels.shape, strict=False)
        )
        parts.append(working_copy(pixels[rows, columns][:, ::step], SIZE))
    return parts


def distant(pixels: Pixels) -> Pixels:
    """The scene among its mirror images, as if from higher up. Its texture is as fine as noise."""
    zoom = random.uniform(1.3, 3)
    (part,) = framed(pixels)
    below, right = (round((zoom - 1) * length) for length in part.shape[:2])
    return working_copy(cv2.copyMakeBorder(part, 0, below, 0, right, cv2.BORDER_REFLECT), SIZE)


def merged(pixels: Pixels, other: Pixels) -> Pixels:
    """A new scene: each of two shows in its own regions, which fade into one another."""
    (first,), (second,) = framed(pixels), framed(other)
    field = cv2.resize(torch.randn(3, 3).numpy(), SIZE, interpolation=cv2.INTER_CUBIC)
    share = (0.6 + random.uniform(0.5, 4) * field).clip(0, 1)
    return cv2.blendLinear(first, second, share, 1 - share)


def views(pixels: Pixels, others: Sequence[Pixels]) -> list[Pixels]:
    """A part of a scene, and a scene that is made from it."""
    made = distant(pixels) if random.random() < 0.4 else merged(pixels, random.choice(others))
    return [*framed(pixels), made]


def variant(part: Pixels, enhancer: Enhancer, palettes: Sequence[Pixels]) -> Pixels:
    """A view as it is, or in the colours of one of `palettes`, enhanced, relit or degraded."""
    if random.random() < 0.35:
        part = recoloured(part, random.choice(palettes))
    frames = to_frames(part[None])
    if random.random() < 0.22:
        frames = frames.lerp(to_frames(enhancer(part)[None]), min(random.uniform(0.3, 1.7), 1))
    draw = random.random()
    if draw < 0.25:
        frames = uniform(frames, 0.7, 1.15) * frames ** uniform(frames, 0.75, 1.3, channels=3)
    elif draw < 0.32:
        frames = random.choice([sunlit, sunlit, strobe_lit])(frames)
    elif draw < 0.38:
        frames = DEGRADATIONS[random.choice(["blur", "haze"])](frames, uniform(frames, 0, 0.5))
    return to_pixels(frames)[0]


def recoloured(pixels: Pixels, palette: Pixels) -> Pixels:
    """The scene under another's water: each channel takes that one's mean and deviation."""
    (mean, deviation), (new_mean, new_deviation) = map(cv2.meanStdDev, (pixels, palette))
    gain = np.minimum(new_deviation / (deviation + 1), 1.5)
    return cv2.transform(pixels, np.hstack([np.diagflat(gain), new_mean - gain * mean]))


def smoothed(pixels: Pixels) -> Pixels:
    """The same light, often brighter, on a seabed with less texture: as if it were fine sand."""
    light = cv2.GaussianBlur(cv2.resize(pixels, (48, 32), interpolation=cv2.INTER_AREA), (0, 0), 2)
    light = cv2.resize(light.astype(np.float32), pixels.shape[1::-1], interpolation=cv2.INTER_CUBIC)
    texture, exposure = random.uniform(0.2, 0.7), random.uniform(0.9, 1.4)
    return cv2.convertScaleAbs(light + texture * (pixels - light), alpha=exposure)
