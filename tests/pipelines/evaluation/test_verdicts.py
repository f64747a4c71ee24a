import json
from dataclasses import asdict

import cv2
import numpy as np
import pytest
from rich.console import Console

from seasift.models.faults import Thresholds
from seasift.pipelines import UsageError
from seasift.pipelines.evaluation.verdicts import Counts, Disagreement, evaluate_verdicts

LABELS = """file,usable,reason
a/gravel.png,true,
a/black.png,false,Black
b/gravel.png,false,[bold]litter
b/black.png,true,
"""


@pytest.fixture
def labels(tmp_path):
    gravel = np.random.default_rng(0).integers(60, 200, (135, 200), np.uint8)
    for dive in "ab":
        (tmp_path / dive).mkdir()
        cv2.imwrite(tmp_path / dive / "gravel.png", cv2.resize(gravel, (600, 400)))
        cv2.imwrite(tmp_path / dive / "black.png", gravel // 50)
    (tmp_path / "labels.csv").write_text(LABELS)
    return tmp_path / "labels.csv"


def test_verdicts_are_counted_by_label_reason_and_dive(labels):
    figures = evaluate_verdicts(labels)
    kept, rejected = Counts(1, 0, 0), Counts(0, 0, 1)
    assert figures.usable == figures.unusable == Counts(keep=1, review=0, reject=1)
    assert figures.unusable_by_reason == {"black": rejected, "[bold]litter": kept}
    assert figures.usable_by_dive == {"a": kept, "b": rejected}
    assert figures.unusable_by_dive == {"a": rejected, "b": kept}
    assert figures.disagreements == [
        Disagreement("b/gravel.png", False, "keep", ()),
        Disagreement("b/black.png", True, "reject", ("black",)),
    ]
    assert json.loads(json.dumps(asdict(figures)))["simulated"] == {}


def test_given_thresholds_decide(labels):
    figures = evaluate_verdicts(labels, thresholds=Thresholds(min_brightness=250))
    assert figures.usable == Counts(0, 0, 2)


def test_only_usable_frames_are_ruined(labels):
    labels.write_text("file,usable\na/gravel.png,yes\nb/gravel.png,no\n")
    simulated = evaluate_verdicts(labels, simulate=True).simulated
    faults = ["black", "blown_out", "part_lit", "too_far", "defocus", "motion"]
    assert simulated == dict.fromkeys(faults, Counts(0, 0, 1))


def test_paths_start_at_the_given_folder_or_the_one_that_the_table_is_named_for(labels):
    expected = evaluate_verdicts(labels)
    elsewhere = labels.parent / "a" / "moved.csv"
    elsewhere.write_text(LABELS.replace("/", "\\"))
    assert evaluate_verdicts(elsewhere, labels.parent) == expected
    named = labels.with_name("a-labels.csv")
    named.write_text("file,usable\ngravel.png,true\n")
    assert evaluate_verdicts(named).usable == Counts(1, 0, 0)


def test_missing_frames_are_reported_and_not_counted(labels):
    (labels.parent / "b/black.png").unlink()
    figures = evaluate_verdicts(labels)
    assert (figures.usable, figures.missing) == (Counts(1, 0, 0), ["b/black.png"])
    console = Console(record=True)
    console.print(figures)
    shown = console.export_text()
    assert "not counted: 1, such as b/black.png" in shown
    assert "[bold]litter" in shown


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("file,usable\n", "no rows"),
        ("file,good\na/black.png,true\n", "no column named usable"),
        ("file,usable\na/black.png,perhaps\n", "line 2: usable is 'perhaps'"),
        ("file,usable\na/black.png,true\n./a/black.png,false\n", "line 3 lists a/black.png again"),
        ("file,usable\nblack.png,true\n", "None of the labelled frames exists"),
        ("file,usable\nlabels.csv,true\n", "Cannot read .*labels.csv"),
    ],
)
def test_bad_table_is_refused_with_the_cause(labels, text, cause):
    labels.write_text(text)
    with pytest.raises(UsageError, match=cause):
        evaluate_verdicts(labels)


def test_towed_frames_get_the_verdicts_of_their_labels(data):
    figures = evaluate_verdicts(data / "survey/towed-labels.csv")
    assert figures.unusable.reject >= 18
    assert figures.unusable.keep + figures.unusable.review <= 1
    assert figures.usable.reject <= 1
    assert figures.usable.review <= 15


def test_simulated_faults_on_real_frames_are_caught(data, tmp_path):
    header, *rows = (data / "survey/towed-labels.csv").read_text().splitlines()
    usable = [row for row in rows if row.startswith(("025", "026", "168")) and ",true," in row]
    (tmp_path / "some.csv").write_text("\n".join([header, *usable[::10]]))
    figures = evaluate_verdicts(tmp_path / "some.csv", data / "survey/towed", simulate=True)
    rejected = sum(counts.reject for counts in figures.simulated.values())
    assert rejected >= 0.95 * 6 * len(usable[::10])
