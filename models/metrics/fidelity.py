"""How close a picture is to its reference. Both are RGB and of one size."""

import math

import cv2
import numpy as np

from ..pixels import Pixels

HIGHEST_PSNR = 100.0
"""Identical pictures get this rather than infinity, which would swallow any mean."""

SSIM_WINDOW = 7


def psnr(picture: Pixels, reference: Pixels) -> float:
    """Peak signal-to-noise ratio over all channels, in decibels."""
    error = cv2.norm(picture, reference, cv2.NORM_L2SQR) / picture.size
    return min(10 * math.log10(255**2 / error), HIGHEST_PSNR) if error else HIGHEST_PSNR


def luma_psnr(picture: Pixels, reference: Pixels) -> float:
    """PSNR of full-range BT.601 luma, as in EUVP's tables. It hardly sees a colour cast."""
    return psnr(*(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY) for pixels in (picture, reference)))


def ssim(picture: Pixels, reference: Pixels) -> float:
    """Structural similarity in a uniform 7×7 window, averaged over the channels."""
    if min(picture.shape[:2]) < SSIM_WINDOW:
        raise ValueError(f"SSIM needs at least {SSIM_WINDOW} pixels each way.")
    channels = zip(cv2.split(picture), cv2.split(reference), strict=True)
    return float(np.mean([_channel_ssim(x.astype(float), y.astype(float)) for x, y in channels]))


def _channel_ssim(x: np.ndarray, y: np.ndarray) -> float:
    def local_mean(values: np.ndarray) -> np.ndarray:
        edge = SSIM_WINDOW // 2
        return cv2.blur(values, (SSIM_WINDOW, SSIM_WINDOW))[edge:-edge, edge:-edge]

    mean_x, mean_y = local_mean(x), local_mean(y)
    product, squares = mean_x * mean_y, mean_x**2 + mean_y**2
    unbiased = SSIM_WINDOW**2 / (SSIM_WINDOW**2 - 1)
    covariance = unbiased * (local_mean(x * y) - product)
    variances = unbiased * (local_mean(x * x + y * y) - squares)
    c1, c2 = (0.01 * 255) ** 2, (0.03 * 255) ** 2
    luminance = (2 * product + c1) / (squares + c1)
    structure = (2 * covariance + c2) / (variances + c2)
    return float(np.mean(luminance * structure))
