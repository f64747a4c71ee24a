import shutil

import numpy as np
import pytest
from training_sets import save, scene, write_opinions, write_pairs

from seasift.pipelines import UsageError
from seasift.pipelines.training.datasets import find_opinions, find_pairs
from seasift.pipelines.training.loading import checked_fingerprint, load


def fingerprint(examples, size=(32, 32)):
    return checked_fingerprint([load(range(len(examples)), examples, size)])


def test_every_bad_file_is_named_at_once(tmp_path):
    write_pairs(tmp_path, 5)
    (tmp_path / "input/00.png").write_bytes(b"")
    (tmp_path / "reference/00.png").write_text("not a picture")
    (tmp_path / "input/01.png").write_bytes((tmp_path / "input/01.png").read_bytes()[:300])
    save(tmp_path / "reference/02.png", np.rot90(scene(2)))
    save(tmp_path / "reference/03.png", scene(3)[:54])
    with pytest.raises(UsageError, match="4 of the 5 examples") as refusal:
        fingerprint(find_pairs(tmp_path))
    for part in ("input/00", "reference/00", "input/01", "02.png is 64×96", "03.png is 96×54"):
        assert part in str(refusal.value)


@pytest.mark.parametrize("size", [(256, 256), (48, 32), (97, 64)])
def test_a_reference_may_be_resized_squeezed_square_or_grey(tmp_path, size):
    save(tmp_path / "input/a.png", scene(0))
    save(tmp_path / "reference/a.png", scene(0, size)[..., 0])
    block = load([0], find_pairs(tmp_path), (24, 16))
    assert block["problem"].tolist() == [""]
    assert block["reference"].shape == block["input"].shape == (1, 16, 24, 3)
    assert np.abs(block["reference"][..., 2] - block["input"][..., 0].astype(int)).mean() < 3


def test_the_fingerprint_follows_pixels_and_scores_not_place_order_or_size(tmp_path):
    first = fingerprint(find_opinions(write_opinions(tmp_path / "a", 3)))
    copy = shutil.copytree(tmp_path / "a", tmp_path / "b")
    assert fingerprint(find_opinions(copy)[::-1], size=(16, 16)) == first

    labels = copy / "labels.csv"
    labels.write_text(labels.read_text().replace(",3.0", ",3.5"))
    rescored = fingerprint(find_opinions(copy))
    save(copy / "00.png", scene(99))
    assert len({first, rescored, fingerprint(find_opinions(copy))}) == 3
