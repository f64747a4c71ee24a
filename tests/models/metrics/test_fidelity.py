import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from skimage.metrics import peak_signal_noise_ratio, structural_similarity

from seasift.models.metrics.fidelity import luma_psnr, psnr, ssim


def noisy_pair(seed, height, width):
    rng = np.random.default_rng(seed)
    reference = rng.integers(0, 256, (height, width, 3))
    picture = (0.7 * reference + rng.normal(20, 15, reference.shape)).clip(0, 255)
    return picture.astype(np.uint8), reference.astype(np.uint8)


@given(st.integers(0, 1000), st.integers(7, 40), st.integers(7, 40))
def test_psnr_and_ssim_agree_with_scikit_image(seed, height, width):
    picture, reference = noisy_pair(seed, height, width)
    assert psnr(picture, reference) == pytest.approx(peak_signal_noise_ratio(reference, picture))
    expected = structural_similarity(picture, reference, channel_axis=2)
    assert ssim(picture, reference) == pytest.approx(expected)


def test_luma_psnr_is_that_of_pillows_grey_pictures():
    pair = noisy_pair(0, 64, 48)
    grey = [np.asarray(Image.fromarray(pixels).convert("L")) for pixels in pair]
    assert luma_psnr(*pair) == pytest.approx(peak_signal_noise_ratio(*grey), abs=0.01)


def test_identical_pictures_score_finitely():
    flat = np.full((8, 8, 3), 90, np.uint8)
    assert (psnr(flat, flat), ssim(flat, flat)) == pytest.approx((100, 1))


def test_ssim_refuses_a_picture_smaller_than_its_window():
    with pytest.raises(ValueError, match="at least 7 pixels"):
        ssim(*noisy_pair(0, 6, 30))
