import random

import cv2
import numpy as np
import pytest
from training_sets import scene

from seasift.models.training.variants import framed, recoloured


@pytest.mark.parametrize("seed", range(5))
def test_pictures_of_one_scene_are_framed_alike_whatever_their_sizes(seed):
    random.seed(seed)
    first, second = framed(scene(0, (900, 600)), scene(0, (640, 640)))
    assert first.shape == (192, 256, 3) and cv2.PSNR(first, second) > 35


def test_a_recoloured_picture_has_the_palettes_means_and_its_own_pattern():
    picture, palette = scene(0), (scene(1) * [0.1, 0.4, 0.5] + [0, 60, 90]).astype(np.uint8)
    found = recoloured(picture, palette)
    assert found.mean((0, 1)) == pytest.approx(palette.mean((0, 1)), abs=1)
    assert np.corrcoef(found[..., 1].ravel(), picture[..., 1].ravel())[0, 1] > 0.99
