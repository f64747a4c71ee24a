"""Calibration against invented markers, whose wish for every frame is known."""

import json
from datetime import datetime, timedelta

import numpy as np
import pyarrow as pa
import pytest
from command import seasift
from hypothesis import given
from hypothesis import strategies as st
from invented import invented_rows, store
from marking import kept_by, offered
from scipy.stats import binomtest

from seasift.pipelines import Location, UsageError, calibrate
from seasift.pipelines.curation.calibration import Calibration
from seasift.pipelines.curation.calibration.validation import folds, share
from seasift.pipelines.results.schema import MEASURES

ROWS = invented_rows(10_000)
KEYS = ROWS["key"].to_pylist()
NOT_REJECTED = ROWS["verdict"].to_numpy() != "reject"


def kept(out, rows=ROWS):
    return kept_by(Calibration.read(Location.of(out)), rows)


def marks_text(wanted, keys=None):
    wish = dict(zip(KEYS, wanted, strict=True))
    lines = [f"{key},{'keep' if wish[key] else 'reject'}\n" for key in keys or offered(ROWS)]
    return "key,mark\n" + "".join(lines)


@pytest.fixture
def out(tmp_path):
    return store(tmp_path / "out", ROWS)


@pytest.fixture
def fitted(out, tmp_path):
    def fitted(text, **options):
        (tmp_path / "marks.csv").write_text(text)
        return calibrate(out, tmp_path / "marks.csv", **options)

    return fitted


def test_offer_is_200_frames_of_every_kind_in_no_telling_order():
    keys = offered(ROWS)
    rows = ROWS.take([KEYS.index(key) for key in keys])
    assert len(set(keys)) == 200
    kinds = {(row["verdict"], *row["faults"]) for row in rows.to_pylist()}
    assert len(kinds) == 11
    halves = (rows["verdict"].to_numpy() == "keep").reshape(2, 100).sum(axis=1)
    assert abs(halves[0] - halves[1]) < 20


def test_offer_mostly_stays_as_the_table_grows():
    assert len(set(offered(ROWS)) & set(offered(ROWS.slice(0, 9_500)))) > 175


@pytest.mark.parametrize(
    "wanted",
    [
        NOT_REJECTED & (ROWS[MEASURES[0]].to_numpy() > 0.3),
        ROWS["quality"].to_numpy() > 0.4,
    ],
    ids=["stricter than the verdicts", "against the verdicts"],
)
def test_rule_learns_the_marker_and_its_stated_cost_holds_on_the_whole_survey(out, fitted, wanted):
    cost = fitted(marks_text(wanted)).cost
    lost, removed = (~kept(out))[wanted].mean(), (~kept(out))[~wanted].mean()
    assert lost < 0.06
    assert removed > 0.7
    assert cost.lost.low <= lost <= cost.lost.high
    assert cost.removed.low <= removed <= cost.removed.high


def test_embedding_of_any_length_teaches_what_no_measure_shows(tmp_path):
    random = np.random.default_rng(1)
    murky = random.random(len(ROWS)) < 0.3
    vectors = random.normal(size=(len(ROWS), 50)) + 2 * murky[:, None]
    rows = invented_rows(len(ROWS), embedding=list(vectors))
    (tmp_path / "marks.csv").write_text(marks_text(NOT_REJECTED & ~murky))
    calibrate(store(tmp_path / "out", rows), tmp_path / "marks.csv")
    assert (kept(tmp_path / "out", rows) == (NOT_REJECTED & ~murky)).mean() > 0.97


def test_cost_is_weighted_back_to_the_survey(fitted):
    # The marker wants the rejected frames too. They are a tenth of the survey but a third of marks.
    found = fitted(marks_text(ROWS["quality"].to_numpy() > 0.4))
    assert found.verdict_cost.lost.value == pytest.approx(0.1, abs=0.03)


def test_marks_made_by_coin_are_not_said_to_be_learnt(fitted):
    cost = fitted(marks_text(np.random.default_rng(7).random(len(ROWS)) < 0.5), caution=1).cost
    assert cost.removed.low <= cost.lost.high


def test_more_caution_only_keeps_more(out, fitted):
    text = marks_text(ROWS["quality"].to_numpy() > 0.4)
    bold, careful = (fitted(text, caution=caution) and kept(out) for caution in (1, 20))
    assert (careful >= bold).all()
    assert careful.sum() > bold.sum()


def test_verdict_still_decides_on_a_kind_of_frame_that_was_never_marked(out, fitted):
    keys = [key for key in offered(ROWS) if NOT_REJECTED[KEYS.index(key)]]
    found = fitted(marks_text(ROWS["verdict"].to_numpy() == "keep", keys))
    assert not kept(out)[~NOT_REJECTED].any()
    assert f"leaves out {(~NOT_REJECTED).sum():,} of 10,000 frames" in found.notes[0]


def test_unreadable_frames_are_never_kept(out, fitted):
    fitted(marks_text(ROWS["quality"].to_numpy() > 0.4))
    blank = {name: [None] for name in (*MEASURES, "quality", "embedding")}
    assert kept(out, invented_rows(1, status=["error"], **blank)).tolist() == [False]


@given(st.lists(st.tuples(*(st.integers(0, n) for n in (2, 300, 900, 200))), min_size=10))
def test_folds_test_each_frame_once_and_never_beside_a_neighbour_or_copy(frames):
    frames, start = sorted(frames), datetime(2025, 1, 1)
    dive, position, seconds, content = zip(*frames, strict=True)
    times = [start + timedelta(seconds=s) if s else None for s in seconds]
    columns = [dive, position, pa.array(times, pa.timestamp("us")), content]
    found = list(folds(pa.table(columns, ["dive", "position", "taken_at", "sha256"])))
    assert sorted(row for _, test in found for row in test) == list(range(len(frames)))
    for a, b in ((a, b) for train, test in found for a in train for b in test):
        assert dive[a] != dive[b] or abs(position[a] - position[b]) > 5
        assert not (seconds[a] and seconds[b] and 0 < abs(seconds[a] - seconds[b]) <= 10)
        assert content[a] != content[b]


@pytest.mark.parametrize("hits", [0, 3, 50])
def test_interval_of_a_plain_sample_is_the_exact_binomial_one(hits):
    found = share(np.arange(50) < hits, np.ones(50), np.arange(50))
    assert (found.low, found.high) == pytest.approx(binomtest(hits, 50).proportion_ci())


def test_interval_widens_for_unequal_weights_and_for_hits_in_one_stretch():
    hit, even, apart = np.arange(100) < 10, np.ones(100), np.arange(100)
    plain = share(hit, even, apart)
    assert share(hit, even, apart // 10).high > plain.high + 0.1
    assert share(hit, 1 + 20 * (apart % 5 == 0), apart).high > plain.high + 0.05


def test_other_spellings_and_split_files_give_the_same_calibration(out, fitted, tmp_path):
    text = marks_text(NOT_REJECTED)
    header, *lines = text.splitlines(keepends=True)
    (tmp_path / "a.csv").write_text(header.upper() + "".join(lines[:120]) + f"{KEYS[0]},\n")
    own = "".join(lines[100:]).replace(",keep", ";Yes").replace(",reject", ";no").replace("/", "\\")
    (tmp_path / "b.csv").write_text("My marks\nfile;usable\n" + own)
    assert calibrate(out, tmp_path / "a.csv", tmp_path / "b.csv") == fitted(text)
    assert Calibration.read(Location.of(out)) == fitted(text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (marks_text(NOT_REJECTED, offered(ROWS)[:39]), "at least 40 marks"),
        (marks_text([True] * len(ROWS)), "200 readable frames are marked keep and 0 reject"),
        (marks_text(NOT_REJECTED).replace("dive-", "tow-"), "200 of 200 marks name no frame"),
        (f"key,mark\n{KEYS[0]},keep\n{KEYS[0]},reject", "line 2 and the other in .*line 3"),
        (f"key,mark\n{KEYS[0]},maybe", "line 2: mark is 'maybe'"),
        ("frame,good\na.jpg,1", "needs the columns key and mark"),
        ("key,mark\n" + "a.jpg,keep\n" * 20_001, "over 20,000"),
    ],
    ids=lambda value: value[:20],
)
def test_unfit_marks_are_refused_and_store_nothing(out, fitted, text, message):
    with pytest.raises(UsageError, match=message):
        fitted(text)
    assert Calibration.read(Location.of(out)) is None


def test_marks_on_copies_of_one_frame_are_refused(tmp_path):
    out = store(tmp_path / "out", invented_rows(len(ROWS), sha256=["same"] * len(ROWS)))
    (tmp_path / "marks.csv").write_text(marks_text(NOT_REJECTED))
    with pytest.raises(UsageError, match="too close together"):
        calibrate(out, tmp_path / "marks.csv")


@pytest.mark.parametrize(
    ("file", "change", "message"),
    [
        ("calibration.json", lambda c: c.update(format=2), "later seasift"),
        ("calibration.json", lambda c: c["rule"]["ramps"][0].update(column='" OR 1'), "damaged"),
        ("calibration.json", lambda c: c["rule"]["verdicts"].update(keep="1 OR 1"), "damaged"),
        ("run.json", lambda run: run["labels"]["thresholds"].update(doubt=2), "other thresholds"),
    ],
)
def test_calibration_that_cannot_be_trusted_is_refused(out, fitted, file, change, message):
    fitted(marks_text(NOT_REJECTED))
    stored = json.loads((out / file).read_text())
    change(stored)
    (out / file).write_text(json.dumps(stored))
    with pytest.raises(UsageError, match=message):
        Calibration.read(Location.of(out))


def test_command_states_the_cost_and_forgets_on_request(out, tmp_path):
    (tmp_path / "marks.csv").write_text(marks_text(NOT_REJECTED))
    said = seasift("calibrate", out, tmp_path / "marks.csv").stdout
    assert "the calibration loses 0% (95% interval 0% to " in said
    assert "no better than the verdicts" in said
    assert seasift("calibrate", out).returncode == 2
    assert seasift("calibrate", out, "--forget").returncode == 0
    assert Calibration.read(Location.of(out)) is None
