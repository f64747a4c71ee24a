import cv2
import numpy as np
import pytest
import torch
from frames import shots
from hypothesis import given
from hypothesis import strategies as st

from seasift.models import Enhancer
from seasift.models.enhancer.correction import Correction
from seasift.models.enhancer.discriminator import Discriminator
from seasift.models.networks import build
from seasift.models.pixels import halve, working_copy
from seasift.models.simulator.survey import dive
from seasift.models.tensors import to_frames, to_pixels
from seasift.models.weights import Weights


@pytest.fixture(scope="module")
def enhancer():
    return Enhancer()


def test_the_paper_generator_is_27_mb_and_follows_its_equation_9():
    generator = build("enhancer", {}).eval()
    assert len(Weights.of(generator, "enhancer", {}).content) / 2**20 == pytest.approx(
        27.1, abs=0.2
    )
    frames = torch.rand(1, 3, 256, 256)
    with torch.no_grad():
        correction = generator(frames)
        k = correction.terms[:, :3]
        wanted = (k * frames - k + 1).clamp(0, 1)
        assert torch.allclose(correction(frames).clamp(0, 1), wanted, atol=1e-5)
        assert Discriminator()(frames, frames).shape == (1, 1, 16, 16)


@given(st.integers(1, 300), st.integers(1, 300), st.integers(1, 40), st.integers(0, 99))
def test_the_fast_pass_agrees_with_the_one_that_is_trained(height, width, side, seed):
    torch.manual_seed(seed)
    terms = torch.cat([2 * torch.rand(1, 3, side, side), torch.rand(1, 3, side, side) - 0.5], 1)
    mix, unmix = torch.eye(3) + 0.2 * torch.randn(2, 1, 3, 3)
    correction = Correction(terms, mix, unmix, torch.rand(1, 2))
    pixels = np.random.default_rng(seed).integers(0, 256, (height, width, 3), np.uint8)
    wanted = to_pixels(correction(to_frames(pixels[None])))[0]
    assert np.abs(correction.apply(0, pixels).astype(int) - wanted).max() <= 1


@pytest.mark.parametrize("held", ["whole", "mirrored", "cropped", "by columns", "read-only"])
@pytest.mark.parametrize("in_place", [False, True])
def test_an_array_comes_out_the_same_however_it_is_held(held, in_place):
    slope = torch.linspace(0, 1, 32)[:, None].expand(1, 3, 32, 32)
    correction = Correction.local(gain=0.5 + slope, offset=-0.2 * slope.mT)
    whole = np.random.default_rng(0).integers(0, 256, (725, 101, 3), np.uint8)
    pixels = {
        "whole": whole,
        "mirrored": whole[:, ::-1],
        "cropped": whole[5:, 7:],
        "by columns": np.asfortranarray(whole),
        "read-only": np.frombuffer(whole.tobytes(), np.uint8).reshape(whole.shape),
    }[held]
    before = pixels.copy()
    wanted = to_pixels(correction(to_frames(before[None])))[0]
    assert cv2.absdiff(correction.apply(0, pixels, in_place=in_place), wanted).max() <= 1
    assert in_place or np.array_equal(pixels, before)


@given(st.integers(1, 900), st.integers(1, 900))
def test_a_shared_halved_copy_gives_the_same_working_copy(height, width):
    pixels = np.random.default_rng(0).integers(0, 256, (height, width, 3), np.uint8)
    shared = halve(pixels, (160, 128))
    assert np.array_equal(working_copy(shared, (64, 64)), working_copy(pixels, (64, 64)))


def test_a_strobe_lit_frame_comes_closer_to_the_clear_scene(enhancer):
    for seed in range(4):
        (shot,) = dive(1, seed, (480, 320))
        raw = shot.raw.copy()
        assert cv2.PSNR(enhancer(shot.raw), shot.clear) > cv2.PSNR(raw, shot.clear) + 3
        assert np.array_equal(shot.raw, raw)


def test_a_frame_comes_out_the_same_whatever_shares_its_batch(enhancer):
    frames = [shot.raw for shot in shots()]
    together = enhancer.estimate(frames)
    for index, frame in enumerate(frames):
        assert np.array_equal(enhancer.apply(together, index, frame), enhancer(frame))


def test_grey_frames_stay_grey(enhancer):
    grey = cv2.cvtColor(shots()[0].raw, cv2.COLOR_RGB2GRAY)
    assert enhancer(grey).shape == grey.shape
    assert np.array_equal(enhancer(np.dstack([grey] * 3)), np.dstack([enhancer(grey)] * 3))


def test_views_of_arrays_are_taken_and_other_arrays_are_refused(enhancer):
    raw = shots()[0].raw
    assert np.array_equal(enhancer(raw[::-1, ::2, ::-1]), enhancer(raw[::-1, ::2, ::-1].copy()))
    for wrong in (raw / 255, raw[..., :2], raw[:0], raw[None]):
        with pytest.raises(ValueError, match="frame"):
            enhancer(wrong)
    for wrong in (raw / 255, raw[..., :2], np.dstack([raw, raw[..., 0]])):
        with pytest.raises(ValueError, match="not 8-bit RGB"):
            enhancer.estimate([raw]).apply(0, wrong)


def test_folding_batch_norm_and_reduced_precision_change_little(enhancer):
    raw, network = shots()[0].raw, Weights.open(None, "enhancer").network().eval()
    with torch.no_grad():
        wanted = network(to_frames(working_copy(raw, network.config.size)[None])).apply(0, raw)
    assert cv2.PSNR(Enhancer(float32=True)(raw), wanted) > 60
    assert cv2.PSNR(enhancer(raw), wanted) > 42
