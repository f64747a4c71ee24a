import uuid

import numpy as np
import pytest

from seasift.pipelines import UsageError
from seasift.pipelines.images import encode
from seasift.pipelines.storage import Location
from seasift.pipelines.training.datasets import find_opinions, find_pairs, read_picture


@pytest.fixture(params=["disk", "remote"])
def folder(request, tmp_path):
    return Location.of(tmp_path if request.param == "disk" else f"memory://{uuid.uuid4().hex}")


def fill(folder, *names, labels=None):
    for name in names:
        (folder / name).write(name.encode())
    if labels:
        (folder / "labels.csv").write(labels.encode())
    return str(folder)


def test_pairs_match_by_path_whatever_the_extension(folder):
    inputs = "input/a.1.JPG", "input/d[1]/a.1.tif"
    references = "reference/a.1.png", "reference/d[1]/a.1.jpeg"
    clutter = "input/._a.jpg", "input/Thumbs.db", "input/__MACOSX/b.jpg", "reference/.old/c.png"
    clutter += tuple(f"{side}/@eaDir/a.JPG/SYNOFILE_THUMB_M.jpg" for side in ("input", "reference"))
    pairs = find_pairs(fill(folder, *inputs, *references, *clutter))
    assert [pair.name for pair in pairs] == ["a.1", "d[1]/a.1"]
    assert tuple(pair.input.read().decode() for pair in pairs) == inputs
    assert tuple(pair.reference.read().decode() for pair in pairs) == references


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        ("input/a.jpg", "has no reference/"),
        ("input/a.jpg reference/a.txt", "reference holds no pictures"),
        ("input/a.jpg reference/b.jpg", "input has no picture named b.*reference has no .* a"),
        ("input/a.jpg input/a.png reference/a.jpg", "a.jpg and a.png"),
    ],
)
def test_pairs_that_do_not_match_are_named(folder, names, cause):
    with pytest.raises(UsageError, match=cause):
        find_pairs(fill(folder, *names.split()))


def test_opinions_come_from_a_table_or_its_folder(folder):
    labels = "File;MOS;scene;split\nin\\a.jpg;3,5;reef;Test\n./b.jpg;1;Reef;\n"
    opinions = find_opinions(fill(folder, "in/a.jpg", "b.jpg", labels=labels))
    assert [(o.file.read(), o.mos, o.scene, o.split) for o in opinions] == [
        (b"in/a.jpg", 3.5, "reef", "test"),
        (b"b.jpg", 1, "reef", None),
    ]
    assert find_opinions(str(folder / "labels.csv")) == opinions


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("", "has no rows"),
        ("a.jpg,1\nb.jpg,2", "do not exist: b.jpg"),
        ("a.jpg,good", "line 2: mos is 'good'"),
        ("a.jpg,1\n./a.jpg,2", "line 3 lists ./a.jpg again"),
    ],
)
def test_bad_opinions_are_named(folder, rows, cause):
    with pytest.raises(UsageError, match=cause):
        find_opinions(fill(folder, "a.jpg", labels=f"file,mos\n{rows}"))


def test_a_grey_picture_is_read_as_rgb_and_a_cut_one_is_refused(folder):
    grey = np.random.default_rng(0).integers(0, 256, (64, 48), np.uint8)
    (folder / "grey.png").write(encode(grey, "png"))
    (folder / "cut.jpg").write(encode(grey, "jpeg")[:-900])
    assert np.array_equal(read_picture(folder / "grey.png"), np.dstack([grey] * 3))
    with pytest.raises(UsageError, match=r"cut\.jpg"):
        read_picture(folder / "cut.jpg")


def test_a_scene_column_is_filled_in_every_row_or_in_none(folder):
    fill(folder, "a.jpg", "b.jpg", labels="file,mos,scene\na.jpg,1,\nb.jpg,2,")
    assert [opinion.scene for opinion in find_opinions(folder)] == ["a.jpg", "b.jpg"]
    with pytest.raises(UsageError, match="line 3: scene is empty"):
        find_opinions(fill(folder, labels="file,mos,scene\na.jpg,1,merged\nb.jpg,2,"))


def test_links_to_folders_are_followed_but_not_in_circles(tmp_path):
    fill(Location.of(tmp_path), "input/a.jpg", "reference/a.jpg", "elsewhere/b.jpg")
    for side in (tmp_path / "input", tmp_path / "reference"):
        (side / "linked").symlink_to(tmp_path / "elsewhere")
        (side / "circle").symlink_to(side)
    assert [pair.name for pair in find_pairs(tmp_path)] == ["a", "linked/b"]
