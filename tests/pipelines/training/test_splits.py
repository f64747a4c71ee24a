import pytest
from hypothesis import given
from hypothesis import strategies as st

from seasift.pipelines import UsageError
from seasift.pipelines.storage import Location
from seasift.pipelines.training.datasets import Opinion
from seasift.pipelines.training.splits import folds, hold_out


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
