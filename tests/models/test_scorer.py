import json

import cv2
import numpy as np
import pytest
import torch
from frames import shots
from PIL import Image
from safetensors.torch import save
from scipy.ndimage import gaussian_filter

from seasift.models import Enhancer, Scorer
from seasift.models.degradations import DEGRADATIONS
from seasift.models.faults import judge, measure
from seasift.models.networks import build
from seasift.models.scorer.context import FLOOR, Spectrum
from seasift.models.scorer.patches import from_cells, normalise, partition, to_cells
from seasift.models.tensors import blur, to_frames, to_pixels
from seasift.models.training.recipe import Recipe
from seasift.models.weights import Weights


@pytest.fixture(scope="module")
def scorer():
    return Scorer()


@pytest.fixture(scope="module")
def real_frames(data):
    paths = [*sorted(data.glob("survey/towed/*/*.JPG"))[::12], *data.glob("survey/diver/*.JPG")]
    return [cv2.imread(str(path), cv2.IMREAD_REDUCED_COLOR_4)[..., ::-1].copy() for path in paths]


def test_patches_tile_the_frame_and_are_normalised_as_in_equation_1():
    frames = torch.rand(2, 4, 128, 192)
    patches = partition(frames, 64)
    assert len(patches) == 12 and torch.equal(patches[10], frames[1, :, 64:, 64:128])

    plane = frames[0, 0].numpy()
    detail = plane - gaussian_filter(plane, 7 / 6, radius=3)
    wanted = detail / (np.sqrt(gaussian_filter(detail**2, 7 / 6, radius=3)) + 0.02)
    found = normalise(to_cells(frames, 1), context=False)[0, 0]
    assert np.allclose(found[6:-6, 6:-6], wanted[6:-6, 6:-6], atol=1e-4)


def test_cells_are_squares_of_the_frame_and_each_is_normalised_alone():
    frames = torch.rand(2, 1, 16, 24)
    cells, square = to_cells(frames, 8), frames[1, 0, 8:, 16:].flatten()
    assert torch.equal(from_cells(cells, 8), frames)
    wanted = (square - square.mean()) / (square.std(correction=0) + 0.02)
    assert torch.allclose(normalise(cells, context=False)[1, :, 1, 2], wanted, atol=1e-5)


def test_the_spectrum_shares_out_each_cells_variance_and_sees_blur_in_its_finest_band():
    torch.manual_seed(0)
    frames, spectrum = torch.rand(1, 1, 8, 8).expand(-1, 3, -1, -1), Spectrum()
    sharp, soft = (
        (3 * (spectrum(to_cells(cell, 8))[0, 4:28, 0, 0] - 3)).exp() - FLOOR
        for cell in (frames, blur(frames, 1.0))
    )
    assert sharp.sum().item() == pytest.approx(frames.numpy().var(), rel=1e-3)
    assert soft[-1] < sharp[-1] / 100 and soft[0] > sharp[0] / 10


@pytest.mark.parametrize("scorer_recipe", ["default", "paper"])
@pytest.mark.parametrize("stride", [1, 8])
def test_either_scorer_takes_either_decomposer(scorer_recipe, stride):
    changes = {"size": [128, 64], "decomposer": {"width": 4, "depth": 1, "stride": stride}}
    network = build("scorer", Recipe.open("scorer", scorer_recipe).network | changes)
    assessment = network(torch.rand(3, 3, 64, 128))
    assert assessment.patches.shape == (3, 2) and len(assessment.quality.unique()) == 3


def test_scores_depend_on_neither_precision_nor_batch(scorer, real_frames):
    together = scorer.batch(real_frames)
    assert together.max() - together.min() > 0.1
    assert [scorer(frame) for frame in real_frames] == pytest.approx(together, abs=0.01)
    assert Scorer(float32=True).batch(real_frames) == pytest.approx(together, abs=0.01)


@pytest.mark.parametrize("size", [(640, 427), (1280, 853), (4000, 2667)])
def test_a_score_hardly_depends_on_megapixels(scorer, data, size):
    frames = [np.asarray(Image.open(p)) for p in sorted(data.glob("survey/towed/*/*.JPG"))[::30]]
    resized = [np.asarray(Image.fromarray(f).resize(size, Image.LANCZOS)) for f in frames]
    assert np.abs(scorer.batch(resized) - scorer.batch(frames)).mean() < 0.01


@pytest.mark.parametrize("name", DEGRADATIONS)
def test_a_degraded_frame_scores_lower(scorer, real_frames, name):
    clear = np.stack([cv2.resize(frame, (384, 256)) for frame in real_frames])
    torch.manual_seed(0)
    worse = to_pixels(DEGRADATIONS[name](to_frames(clear), torch.full((len(clear), 1, 1, 1), 0.5)))
    assert (scorer.batch(list(worse)) < scorer.batch(list(clear))).mean() >= 0.9


def test_enhancing_a_usable_strobe_lit_frame_raises_its_score(scorer, data):
    paths = [p for dive in ("025", "026", "168") for p in data.glob(f"survey/towed/{dive}/*0.JPG")]
    frames = [cv2.imread(str(p), cv2.IMREAD_COLOR_RGB) for p in paths]
    usable = [frame for frame in frames if judge(measure(frame)).verdict == "keep"]
    enhanced = list(map(Enhancer(), usable))
    assert len(usable) > 10 and (scorer.batch(enhanced) > scorer.batch(usable)).mean() > 0.8


def test_the_packaged_decomposer_is_the_scorers_and_its_parts_multiply_to_the_frame():
    frames = to_frames(shots()[0].clear[None])
    with torch.no_grad():
        parts = Weights.open(None, "decomposer").network()(frames)
        assert torch.equal(parts, Weights.open(None, "scorer").network().decomposer(frames))
    assert (parts[:, :3] * parts[:, 3:] - frames).abs().mean() < 0.03


def test_wrong_weights_are_refused_with_the_cause():
    later = save({"w": torch.zeros(1)}, {"seasift": json.dumps({"format": 99})})
    for content, cause in {
        Weights.open(None, "enhancer").content: "for the enhancer, not the scorer",
        Weights.open(None, "scorer").content[:-9]: "not a whole safetensors",
        save({"w": torch.zeros(1)}): "from `seasift train`",
        later: "Upgrade",
    }.items():
        with pytest.raises(ValueError, match=cause):
            Scorer(content)
