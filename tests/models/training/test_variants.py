import random

import cv2
import numpy as np
import pytest
import torch
from training_sets import scene

from seasift.models.training.variants import distant, framed, merged, recoloured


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


@pytest.mark.parametrize("seed", range(5))
def test_a_distant_view_has_more_and_finer_stripes_than_the_whole_picture(seed):
    def stripes(pixels):
        return np.count_nonzero(np.diff(pixels[50, :, 0] > 128))

    random.seed(seed)
    picture = np.tile(np.repeat(np.uint8([0, 255]), 8), (192, 16))
    assert 31 < stripes(distant(picture)) <= 3 * 31


def test_a_merged_view_shows_each_scene_in_places_and_loses_no_light_between():
    torch.manual_seed(0)
    red, blue = (np.full((192, 256, 3), colour, np.uint8) for colour in ([200, 0, 0], [0, 0, 200]))
    views = np.stack([merged(red, blue) for _ in range(20)])
    assert np.abs(views.sum(3, int) - 200).max() <= 1
    assert ((views.max((1, 2)) == [200, 0, 200]).all(1)).mean() > 0.7
