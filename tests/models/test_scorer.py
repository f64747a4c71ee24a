import json

import cv2
import numpy as np
import pytest
import torch
from frames import shots
from safetensors.torch import save
from scipy.ndimage import gaussian_filter

from seasift.models import Scorer
from seasift.models.degradations import DEGRADATIONS
from seasift.models.scorer.patches import normalise, partition, shrunk
from seasift.models.tensors import to_frames, to_pixels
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
    patches = partition(frames)
    assert len(patches) == 12 and torch.equal(patches[10], frames[1, :, 64:, 64:128])

    patch = patches[0, 0].numpy()
    detail = patch - gaussian_filter(patch, 7 / 6, radius=3)
    wanted = detail / (np.sqrt(gaussian_filter(detail**2, 7 / 6, radius=3)) + 0.02)
    assert np.allclose(normalise(patches)[0, 0, 6:-6, 6:-6], wanted[6:-6, 6:-6], atol=1e-4)


def test_shrinking_is_opencvs_area_resampling():
    frames = torch.rand(1, 1, 224, 160)
    wanted = cv2.resize(frames[0, 0].numpy(), (128, 192), interpolation=cv2.INTER_AREA)
    assert np.allclose(shrunk(frames, 32)[0, 0], wanted, atol=1e-4)


def test_scores_depend_on_neither_precision_batch_nor_megapixels(scorer, real_frames):
    together = scorer.batch(real_frames)
    assert together.max() - together.min() > 0.1
    assert [scorer(frame) for frame in real_frames] == pytest.approx(together, abs=0.01)
    assert Scorer(float32=True).batch(real_frames) == pytest.approx(together, abs=0.01)
    doubled = [frame.repeat(2, 0).repeat(2, 1) for frame in real_frames]
    assert scorer.batch(doubled) == pytest.approx(together, abs=0.01)


@pytest.mark.parametrize("name", ["blur", "noise", "haze", "over-saturation", "red shift"])
def test_a_degraded_frame_scores_lower(scorer, real_frames, name):
    clear = np.stack([cv2.resize(frame, (384, 256)) for frame in real_frames])
    torch.manual_seed(0)
    worse = to_pixels(DEGRADATIONS[name](to_frames(clear), torch.full((len(clear), 1, 1, 1), 0.5)))
    assert (scorer.batch(list(worse)) < scorer.batch(list(clear))).mean() >= 0.9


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
