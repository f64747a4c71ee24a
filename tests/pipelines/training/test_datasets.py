import uuid

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from seasift.pipelines import UsageError
from seasift.pipelines.images import encode
from seasift.pipelines.storage import Location
from seasift.pipelines.training.datasets import (
    Opinion,
    find_opinions,
    find_pairs,
    folds,
    hold_out,
    read_picture,
)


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
    labels = "File;MOS;scene;split\nin\\a.jpg;3,5;reef;Test\n./b.jpg;1;;\n"
    opinions = find_opinions(fill(folder, "in/a.jpg", "b.jpg", labels=labels))
    assert [(o.file.read(), o.mos, o.scene, o.split) for o in opinions] == [
        (b"in/a.jpg", 3.5, "reef", "test"),
        (b"b.jpg", 1, "./b.jpg", None),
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


def opinions(scenes):
    file = Location.of("unread")
    return [Opinion(str(n), file, 1, str(scene), None) for n, scene in enumerate(scenes)]


def scenes_of(examples):
    return {example.scene for example in examples}


several_scenes = st.lists(st.integers(0, 20)).map(lambda more: opinions([0, 1, 2, *more]))


@given(several_scenes, st.floats(0, 1), st.integers())
def test_holding_out_parts_no_scene_and_leaves_no_side_empty(examples, share, seed):
    split = hold_out(examples, share, seed)
    assert split.train and split.held_out
    assert not scenes_of(split.train) & scenes_of(split.held_out)
    assert len(split.train) + len(split.held_out) == len(examples)


@given(several_scenes, st.integers(2, 3), st.integers())
def test_folds_hold_out_every_example_once(examples, count, seed):
    splits = folds(examples, count, seed)
    held_out = [example.name for split in splits for example in split.held_out]
    assert sorted(held_out) == sorted(example.name for example in examples)
    assert not any(scenes_of(split.train) & scenes_of(split.held_out) for split in splits)


def test_a_split_depends_on_the_seed_and_not_on_the_order_of_rows():
    examples = opinions(range(50))
    first = scenes_of(hold_out(examples, 0.2, seed=1).held_out)
    assert len(first) == 10
    assert first == scenes_of(hold_out(examples[::-1], 0.2, seed=1).held_out)
    assert first != scenes_of(hold_out(examples, 0.2, seed=2).held_out)


def test_too_few_scenes_are_refused():
    with pytest.raises(UsageError, match="needs 5 scenes or more, and the data has 2"):
        folds(opinions([0, 0, 0, 1, 1]), 5)
