"""UIQM and UCIQE, the customary no-reference measures of an RGB underwater picture.

Implementations of each disagree widely, and all depart from the papers' formulas. These give the
figures of the ones most used in published tables, oddities included.
"""

import math

import cv2
import numpy as np

from ..pixels import Pixels

UIQM_BLOCK = 10


def uiqm(picture: Pixels) -> float:
    """Panetta et al. 2016, in the variant of FUnIE-GAN's evaluation. It depends on picture size."""
    if min(picture.shape[:2]) < UIQM_BLOCK:
        raise ValueError(f"UIQM needs at least {UIQM_BLOCK} pixels each way.")
    rgb = picture.astype(np.float32)
    return 0.0282 * _colourfulness(rgb) + 0.2953 * _sharpness(rgb) + 3.5753 * _contrast(rgb)


def uciqe(picture: Pixels) -> float:
    """Yang and Sowmya 2015, in the variant of JOU-UIP's code."""
    # That code takes chroma from 8-bit a and b without removing their offset of 128.
    lightness, a, b = (plane / 255 for plane in cv2.split(cv2.cvtColor(picture, cv2.COLOR_RGB2Lab)))
    chroma = np.hypot(a, b)
    spread = np.sqrt(np.abs(1 - (chroma.mean() / chroma) ** 2).mean())
    darkest, brightest = np.quantile(lightness, (0.01, 0.99), method="inverted_cdf")
    saturation = (chroma / np.hypot(chroma, lightness)).mean()
    return float(0.4680 * spread + 0.2745 * (brightest - darkest) + 0.2576 * saturation)


def _colourfulness(rgb: np.ndarray) -> float:
    red, green, blue = rgb.reshape(-1, 3).T
    opponents = np.sort([red - green, (red + green) / 2 - blue]).astype(float)
    trimmed = opponents[:, math.ceil(red.size / 10) : red.size - red.size // 10]
    centre = trimmed.mean(axis=1, keepdims=True)
    variance = ((opponents - centre) ** 2).mean(axis=1).sum()
    return float(-0.0268 * np.linalg.norm(centre) + 0.1586 * np.sqrt(variance))


def _sharpness(rgb: np.ndarray) -> float:
    total = 0.0
    # Luma's weight for blue is 0.114, but published figures were made with this one.
    for weight, channel in zip((0.299, 0.587, 0.144), cv2.split(rgb), strict=True):
        across = cv2.Sobel(channel, cv2.CV_32F, 1, 0, borderType=cv2.BORDER_REFLECT)
        down = cv2.Sobel(channel, cv2.CV_32F, 0, 1, borderType=cv2.BORDER_REFLECT)
        low, high = _block_extremes(np.hypot(across, down) * channel)
        total += weight * 2 * np.log(high[low > 0] / low[low > 0]).sum() / low.size
    return float(total)


def _contrast(rgb: np.ndarray) -> float:
    low, high = _block_extremes(rgb)
    michelson = (high - low)[high > low] / (high + low)[high > low]
    return float(-(michelson * np.log(michelson)).sum() / low.size)


def _block_extremes(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The least and greatest value in each whole block, over all channels."""
    rows, columns = values.shape[0] // UIQM_BLOCK, values.shape[1] // UIQM_BLOCK
    whole = values[: rows * UIQM_BLOCK, : columns * UIQM_BLOCK]
    blocks = whole.reshape(rows, UIQM_BLOCK, columns, -1)
    return blocks.min(axis=1).min(axis=-1), blocks.max(axis=1).max(axis=-1)
