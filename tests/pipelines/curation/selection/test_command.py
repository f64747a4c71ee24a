import csv
from collections import defaultdict
from datetime import datetime, timedelta

import cv2
import numpy as np
import pyarrow.parquet as pq
import pytest
from in_process import results_of, rows_of
from invented import invented_rows, store

from seasift.models.overlap import sketch
from seasift.models.simulator.seabed import seabed
from seasift.pipelines import Export, Navigation, Rules, UsageError, calibrate, select
from seasift.pipelines.curation.selection.account import Gap, Group


@pytest.fixture
def pick(tmp_path):
    """Selects from a table of these columns. Gives the frames' numbers, and the account."""
    made = []

    def pick(count, columns=None, log=None, dives=1, **rules):
        keys = [f"{n:04}.jpg" for n in range(count)]
        rows = invented_rows(
            count, dives, **{"key": keys, "verdict": ["keep"] * count} | (columns or {})
        )
        made.append(out := tmp_path / f"out{len(made)}")
        store(out, rows.take(np.random.default_rng(0).permutation(count)))
        (out / "log.csv").write_text(log or "")
        logs = Navigation(files=[out / "log.csv"] if log else [])
        account = select(out, out / "picks.txt", Rules(**rules), logs)
        assert account.frames == account.selected + sum(account.removed.values())
        order = rows["key"].to_pylist()
        return [order.index(key) for key in (out / "picks.txt").read_text().splitlines()], account

    return pick


def test_by_default_all_that_is_present_and_not_rejected_is_selected(pick):
    columns = {
        "verdict": ["keep", "review", "reject", "reject", "keep"],
        "status": ["ok", "ok", "ok", "error", "ok"],
        "present": [True, True, True, True, False],
    }
    picks, account = pick(5, columns)
    assert picks == [0, 1]
    assert account.removed == {"unreadable": 1, "rejected": 1, "exact duplicates": 0}
    assert pick(5, columns, verdicts=["reject", "keep"])[0] == [0, 2]


def test_frames_come_by_dive_then_time_then_key(pick):
    times = [datetime(2025, 1, day) if day else None for day in (1, 3, None, 2, 2)]
    assert pick(5, {"dive": list("baaaa"), "taken_at": times})[0] == [3, 4, 1, 2, 0]


def test_a_frame_counts_under_the_first_rule_that_removes_it(pick):
    log = "file,altitude,depth,habitat\n" + "\n".join(
        f"{n:04}.jpg,{cells}"
        for n, cells in enumerate(
            ["9,5,mud", "9,5,mud", "2,5,mud", "2,50,mud", "3,10,reef", ",50,reef"]
        )
    )
    rules = {
        "min_quality": 0.5,
        "max_altitude": 3,
        "min_depth": 10,
        "where": "Habitat != 'mud' -- a note",
    }
    picks, account = pick(6, {"quality": [0.1, 0.5, 0.5, 0.5, 0.5, 0.5]}, log, **rules)
    assert picks == [4, 5]
    assert account.removed == {
        "unreadable": 0,
        "rejected": 0,
        "exact duplicates": 0,
    } | dict.fromkeys(["quality under 0.5", "altitude over 3", "depth under 10", "--where"], 1)
    assert "1 selected frames have no altitude" in account.warnings[0]


def test_an_altitude_that_is_always_zero_removes_nothing(pick):
    picks, account = pick(3, log="file,altitude,depth\n0000.jpg,0,1\n0001.jpg,0,1", min_altitude=1)
    assert picks == [0, 1, 2]
    assert "not recorded" in account.warnings[0]
    assert account.matched == {"name": 2, "time": 0, "none": 1}


def test_of_identical_files_the_first_usable_stays_but_pages_are_not_copies(pick):
    columns = {
        "key": ["a.jpg", "b.jpg", "c.jpg", "s.tif", "s.tif/page2", "t.tif", "t.tif/page2"],
        "sha256": list("1112222"),
    }
    assert pick(7, columns, dives=3, where="key != 'a.jpg'")[0] == [1, 3, 4]
    assert len(pick(7, columns, keep_duplicates=True)[0]) == 7


def test_the_best_are_spread_along_each_dive_though_one_end_scores_higher(pick):
    columns = {"quality": np.linspace(0, 1, 100)}
    assert pick(100, columns, dives=2, best="10%")[0] == list(range(9, 100, 10))
    assert pick(100, columns, dives=2, best=3, spread=False)[0] == [97, 98, 99]


def test_the_best_can_go_by_the_originals_score(pick):
    columns = {"quality": np.linspace(0, 1, 100), "quality_raw": np.linspace(1, 0, 100)}
    assert pick(100, columns, dives=2, best=2, rank_by="quality_raw")[0] == [0, 50]
    with pytest.raises(UsageError, match="--rank-by is 'sharpness'"):
        Rules(rank_by="sharpness")


@pytest.mark.parametrize(("best", "count"), [(7, 7), ("500", 90), ("50%", 45), ("0.1%", 1)])
def test_best_gives_the_number_asked_for_of_the_frames_left(pick, best, count):
    assert (
        len(pick(100, {"verdict": ["reject"] * 10 + ["keep"] * 90}, dives=30, best=best)[0])
        == count
    )


def test_each_step_of_time_or_distance_gives_its_best_frame(pick):
    columns = {"quality": [0.1, 0.9, 0.5] * 4, "longitude": [147] * 12}
    assert pick(12, columns, every_seconds=15)[0] == [1, 4, 7, 10]
    assert pick(12, columns, every_metres=6)[0] == [1, 4, 7, 10]


def test_frames_that_cannot_be_placed_stay_and_are_counted(pick):
    start = datetime(2025, 1, 1)
    times = [start, start + timedelta(seconds=1), None, None, None, None]
    picks, account = pick(6, {"taken_at": times, "quality": [0.5] * 6}, dives=2, every_seconds=9)
    assert picks == [0, 2, 3, 4, 5]
    assert "4 frames have no time" in account.warnings[0]
    with pytest.raises(UsageError, match="--navigation"):
        pick(2, {"latitude": [None] * 2}, every_metres=1)


def test_frames_beyond_the_ends_of_the_log_are_not_taken_to_be_in_one_place(pick):
    latitudes = [None] * 3 + [-44.0] * 3 + [None] * 3
    columns = {"latitude": latitudes, "longitude": [147] * 9, "quality": [0.5] * 9}
    picks, account = pick(9, columns, every_metres=5)
    assert picks == [0, 1, 2, 3, 6, 7, 8]
    assert "6 frames have no position" in account.warnings[0]


def test_a_video_with_no_date_is_stepped_by_its_own_timestamps(pick):
    keys = [f"v.mp4/{1000 * second:09}ms" for second in range(6)]
    columns = {"key": keys, "taken_at": [None] * 6, "quality": [0.1, 0.9, 0.5] * 2}
    assert pick(6, columns, every_seconds=3)[0] == [1, 4]


@pytest.mark.parametrize("rules", [{"where": "Depth > 5"}, {"by": ["depth"]}, {"min_depth": 5}])
def test_asking_for_what_no_log_gives_says_how_to_get_it(pick, rules):
    assert "--column depth=NAME" in pick(1, log="file,alt\n0000.jpg,2", **rules)[1].warnings[0]
    assert not pick(1, log="file,depth\n0000.jpg,9", **rules)[1].warnings


def test_a_logs_column_may_be_named_like_one_of_the_selections_own(pick):
    names = ["dive_number", "fate", "content", "selected", "by_0", "rowid", "value"]
    log = f"file,{','.join(names)}\n0001.jpg{',3' * len(names)}"
    where = " AND ".join(f"{name} = 3" for name in names)
    assert pick(2, log=log, where=where, by=names)[0] == [1]


def test_overlap_is_with_the_last_frame_kept_by_the_same_camera(pick):
    strips = [seabed((300, 600), np.random.default_rng(seed)) for seed in (1, 2)]
    views = [strip[top : top + 200] for top in range(0, 280, 40) for strip in strips]
    columns = {
        "sketch": [sketch(cv2.flip(view, 0)) for view in views],
        "camera_serial": ["port", "starboard"] * 7,
        "width": [300] * 14,
        "height": [200] * 14,
    }
    assert pick(14, columns, max_overlap=0.5)[0] == [0, 1, 6, 7, 12, 13]


def test_a_stretch_with_nothing_selected_is_a_gap_unless_it_only_repeats(pick):
    verdicts = ["keep"] * 40 + ["reject"] * 30 + ["keep"] * 27 + ["reject"] * 3
    _, account = pick(100, {"verdict": verdicts})
    assert account.gaps == [Gap("dive-0000", "0040.jpg", "0069.jpg", 30, "rejected")]
    assert not pick(100, {"sha256": ["same"] * 99 + ["other"]})[1].gaps
    for best in (1, 2, "5%", "50%"):
        assert not pick(200, best=best)[1].gaps


def test_retention_is_shown_by_dive_by_value_by_band_and_by_fault(pick):
    columns = {"quality": np.arange(20) / 20, "faults": [["blurred", "dark"]] * 5 + [[]] * 15}
    log = "file,Sea bed\n0000.jpg,mud\n0019.jpg,reef"
    by = ["quality", "faults", "Sea bed", "taken_at", "present"]
    retention = pick(20, columns, log, dives=2, min_quality=0.2, by=by)[1].retention
    assert retention["dive"] == [Group("dive-0000", 10, 6), Group("dive-0001", 10, 10)]
    assert retention["quality"][:2] == [Group("0 to 0.15", 4, 0), Group("0.2 to 0.35", 4, 4)]
    assert retention["faults"] == [
        Group("blurred", 5, 1),
        Group("dark", 5, 1),
        Group("(none)", 15, 15),
    ]
    assert retention["sea bed"] == [
        Group("mud", 1, 0),
        Group("reef", 1, 1),
        Group("(none)", 18, 15),
    ]
    assert [group.frames for group in retention["taken_at"]] == [4] * 5


def test_a_column_of_many_values_is_summed_up(pick):
    groups = pick(1200, by=["key"])[1].retention["key"]
    assert (len(groups), groups[-1]) == (1001, Group("(others)", 200, 200))


@pytest.mark.parametrize("rules", [{}, {"best": "10%"}, {"every_seconds": 1, "max_overlap": 0.5}])
def test_nothing_left_gives_an_empty_list_and_a_warning(pick, rules):
    for columns in ({"verdict": ["reject"] * 3}, {"present": [False] * 3}):
        picks, account = pick(3, columns, by=["quality"], **rules)
        assert picks == []
        assert "No frame is left." in account.warnings


@pytest.mark.parametrize(
    "where",
    [
        "",
        "quality",
        "colour = 1",
        "quality > avg(quality)",
        "true) OR (true",
        "true; COPY (SELECT 1) TO '{folder}/written.csv'",
        "key IN (FROM read_csv('{folder}/own.csv'))",
        "key::INT > 1",
    ],
)
def test_where_is_one_condition_on_the_frame_alone(pick, tmp_path, where):
    (tmp_path / "own.csv").write_text("key\n0000.jpg\n")
    with pytest.raises(UsageError, match="--where"):
        pick(3, where=where.format(folder=tmp_path))
    assert not (tmp_path / "written.csv").exists()


@pytest.mark.parametrize(
    "rules",
    [
        {"best": "0.1"},
        {"best": "120%"},
        {"best": 0},
        {"min_quality": 70},
        {"min_quality": float("nan")},
        {"max_overlap": 50},
        {"min_depth": 5, "max_depth": 4},
        {"max_altitude": 3},
        {"every_seconds": 0},
        {"verdicts": ["good"]},
        {"by": ["colour"]},
        {"spread": False},
    ],
)
def test_a_wrong_rule_is_refused_by_name(pick, rules):
    with pytest.raises(UsageError, match=next(iter(rules)).rstrip("s").split("_")[-1]):
        pick(3, **rules)


def test_a_stored_calibration_stands_in_for_the_verdicts_unless_ignored(tmp_path):
    rows = invented_rows(400)
    wanted = {row["key"]: row["brightness"] > 0.5 for row in rows.to_pylist()}
    marks = [f"{key},{'keep' if keep else 'reject'}" for key, keep in wanted.items()]
    (tmp_path / "marks.csv").write_text("\n".join(["key,mark", *marks[:200]]))
    calibrate(store(tmp_path / "out", rows), tmp_path / "marks.csv")

    account = select(tmp_path / "out", tmp_path / "picks.txt")
    picks = set((tmp_path / "picks.txt").read_text().split())
    assert np.mean([(key in picks) == keep for key, keep in wanted.items()]) > 0.85
    assert "--no-calibration" in account.notes[0]
    ignoring = select(tmp_path / "out", rules=Rules(calibration=False))
    assert ignoring.selected == 400 - rows["verdict"].to_pylist().count("reject")


@pytest.fixture(scope="module")
def towed(data, tmp_path_factory):
    out = tmp_path_factory.mktemp("towed")
    results_of(data / "survey/towed", out, write="none", include=["025", "026", "168"])
    return out


def test_the_best_fifth_of_the_towed_survey_is_even_and_better(towed, tmp_path):
    select(towed, tmp_path / "picks.txt", Rules(best="20%"))
    picks, dives = (tmp_path / "picks.txt").read_text().split(), defaultdict(list)
    for row in sorted(rows_of(towed).values(), key=lambda row: row["taken_at"]):
        dives[row["dive"]].append(row)
    for rows in dives.values():
        picked = np.array([row["key"] in picks for row in rows])
        quality = np.array([row["quality"] for row in rows])
        assert 0.4 <= picked[:50].sum() / picked.sum() <= 0.6
        assert quality[picked].mean() > quality.mean() + 0.2 * quality.std()


def test_every_towed_frame_joins_its_own_cameras_row(towed, data, tmp_path):
    logs = [data / f"survey/towed/{dive}/{dive}.CSV" for dive in ("025", "026", "168")]
    rules = Rules(verdicts=["keep", "review", "reject"])
    account = select(towed, Export(tmp_path / "all.parquet"), rules, Navigation(files=logs))
    assert account.matched == {"name": 0, "time": 300, "none": 0}
    logged = {
        (row["DateTimeOriginal"], float(row["SerialNumber"])): float(row["UsblLatitude"])
        for log in logs
        for row in csv.DictReader(log.read_text().splitlines())
    }
    for row in pq.read_table(tmp_path / "all.parquet").to_pylist():
        own = f"{row['taken_at']:%Y:%m:%d %H:%M:%S}", float(row["camera_serial"])
        assert row["latitude"] == logged[own]
