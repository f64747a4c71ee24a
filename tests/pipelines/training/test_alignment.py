import numpy as np
import pytest
from PIL import ExifTags, Image, ImageOps
from training_sets import save, scene

from seasift.pipelines.training.datasets import find_pairs
from seasift.pipelines.training.loading import load


@pytest.mark.parametrize("turned_by_the_editor", [True, False])
@pytest.mark.parametrize("orientation", range(2, 9))
def test_a_reference_that_lost_its_orientation_tag_lines_up(
    tmp_path, orientation, turned_by_the_editor
):
    """Square, so that its shape gives nothing away."""
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    (tmp_path / "input").mkdir()
    Image.fromarray(scene(orientation, (64, 64))).save(tmp_path / "input/a.jpg", exif=exif)
    with Image.open(tmp_path / "input/a.jpg") as raw:
        edited = np.asarray(ImageOps.exif_transpose(raw) if turned_by_the_editor else raw)
    save(tmp_path / "reference/a.png", edited // 2)
    block = load([0], find_pairs(tmp_path), (64, 64))
    assert np.abs(block["input"] / 2 - block["reference"]).mean() < 2
