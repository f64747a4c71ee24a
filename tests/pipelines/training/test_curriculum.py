import pytest
from hypothesis import given
from hypothesis import strategies as st

from seasift.pipelines import UsageError
from seasift.pipelines.storage import Location
from seasift.pipelines.training.curriculum import Curriculum
from seasift.pipelines.training.datasets import Opinion, Pair

FILE = Location.of("unread.png")


def opinions(*rows):
    return [Opinion(f"{i}.png", FILE, *row) for i, row in enumerate(rows)]


def sides(curriculum):
    return curriculum.examples[: curriculum.training], curriculum.examples[curriculum.training :]


def test_a_tables_splits_are_respected_and_test_scores_do_not_set_the_scale():
    table = opinions(
        (1, "a", "train"),
        (3, "b", "val"),
        (100, "c", "test"),
        (5, "d", None),
        (2, "e", "validation"),
    )
    curriculum = Curriculum.of(table, None)
    training, validation = sides(curriculum)
    assert [(o.scene, o.mos) for o in training] == [("a", 0), ("d", 1)]
    assert [(o.scene, o.mos) for o in validation] == [("b", 0.5), ("e", 0.25)]
    assert "Test rows left out: 1. Scores from 1 to 5 are scaled" in str(curriculum)


def test_scores_within_0_and_1_stay_as_they_are():
    curriculum = Curriculum.of(opinions((0.4, "a", None), (0.6, "b", None)), 0)
    assert [opinion.mos for opinion in curriculum.examples] == [0.4, 0.6]


@given(st.lists(st.tuples(st.sampled_from("abcdefg"), st.booleans())), st.floats(0.01, 0.99))
def test_no_scene_is_parted_and_no_test_row_is_seen(rows, share):
    rows = [("y", False), ("z", False), *rows]
    table = opinions(
        *[(i, scene, "test" if test else None) for i, (scene, test) in enumerate(rows)]
    )
    training, validation = sides(Curriculum.of(table, share))
    assert training and validation
    assert not {o.scene for o in training} & {o.scene for o in validation}
    seen = sorted(o.name for o in [*training, *validation])
    assert seen == sorted(o.name for o in table if o.split != "test")


@pytest.mark.parametrize(
    ("count", "share", "held_out"),
    [(2, None, 1), (50, None, 10), (5000, None, 200), (50, 0.1, 5), (1, 0, 0)],
)
def test_how_many_pairs_are_held_out(count, share, held_out):
    pairs = [Pair(str(i), FILE, FILE) for i in range(count)]
    assert Curriculum.of(pairs, share).training == count - held_out


def test_a_scene_on_both_sides_of_the_tables_split_is_pointed_out():
    table = opinions((0, "reef", "train"), (1, "reef", "val"))
    assert "such as reef" in str(Curriculum.of(table, None))


@pytest.mark.parametrize(
    ("rows", "share", "complaint"),
    [
        ([(0, "a", "train"), (1, "b", "holdout")], None, "1.png is 'holdout'"),
        ([(0, "a", "test"), (1, "b", "val")], None, "No row .* for training"),
        ([(0, "a", "train"), (1, "b", "val")], 0.1, "Drop --validation-share"),
        ([(3, "a", None), (3, "b", None)], None, "Every score is 3"),
        ([(0, "a", None), (1, "a", None)], None, "single scene"),
    ],
)
def test_a_table_that_cannot_teach_is_refused(rows, share, complaint):
    with pytest.raises(UsageError, match=complaint):
        Curriculum.of(opinions(*rows), share)


def test_gaps_in_a_split_column_that_names_its_training_rows_are_pointed_out():
    rows = [(0, "a", "test"), (1, "b", None), (0, "c", None)]
    assert "empty split" not in str(Curriculum.of(opinions(*rows), 0))
    assert "taken as train: 2." in str(Curriculum.of(opinions(*rows, (1, "d", "train")), 0))
