from collections import Counter

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from seasift.models.training.recipe import Data, Recipe, Schedule
from seasift.pipelines.training.curriculum import Curriculum
from seasift.pipelines.training.datasets import Pair
from seasift.pipelines.training.feed import Feed


def feed(names, training, batch_size, rank=0, workers=1, repeat=None):
    """Each example's `input` is its row. Blocks come out of order, as Ray's may."""
    blocks = [{"row": np.array([i]), "input": np.array([i])} for i in reversed(range(len(names)))]
    curriculum = Curriculum([Pair(name, None, None) for name in names], training, [])
    schedule = Schedule(batch_size=batch_size)
    recipe = Recipe("enhancer", "", schedule=schedule, data=Data(repeat=repeat or {}))
    return Feed(blocks, curriculum, recipe, rank, workers)


def rows(batches):
    return [batch["input"].tolist() for batch in batches]


@given(st.integers(1, 40), st.integers(0, 40), st.integers(4, 9), st.integers(1, 4))
def test_workers_share_full_batches_that_show_all_training_examples(count, held, size, workers):
    names = ["x"] * (count + held)
    whole = rows(feed(names, count, size).training(seed=3, epoch=1))
    shares = [rows(feed(names, count, size, r, workers).training(3, 1)) for r in range(workers)]
    for batch, *parts in zip(whole, *shares, strict=True):
        assert len(batch) == size and all(parts)
        assert sorted(batch) == sorted(np.concatenate(parts))
    assert set(np.concatenate(whole)) == set(range(count))
    assert len(whole) * size < count + size
    validated = [row for batch in rows(feed(names, count, size).validation()) for row in batch]
    assert validated == list(range(count, count + held))


def test_the_order_changes_with_the_epoch_and_the_seed():
    one = feed(["x"] * 20, 20, 20)
    orders = [rows(one.training(*when)) for when in [(0, 0), (0, 0), (0, 1), (1, 0)]]
    assert orders[0] == orders[1] != orders[2] != orders[3] != orders[0]


def test_repeats_are_for_training_alone():
    one = feed(["rare/a", "common/b", "rare/c"], 2, 4, repeat={"rare/*": 3})
    assert [Counter(batch) for batch in rows(one.training(0, 0))] == [{0: 3, 1: 1}]
    assert rows(one.validation()) == [[2]]
