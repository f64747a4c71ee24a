"""What later runs do to the results of earlier ones."""

import errno
import os
import shutil
from pathlib import Path
from unittest import mock

import pytest
from frames import black_jpeg, fill, jpeg, tar_of, video_of, zip_of
from in_process import results_of, rows_of

from seasift.models.weights import Weights
from seasift.pipelines import Location, RunError, Settings, UsageError, run, status
from seasift.pipelines.processing import driver


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def survey(tmp_path):
    return fill(
        tmp_path / "survey", {"d1/a.jpg": jpeg(0), "d1/b.jpg": jpeg(1), "d2/c.jpg": black_jpeg()}
    )


def failing_reads(name, error):
    read = Location.read

    def faulty(location, *args):
        if location.name == name:
            raise error
        return read(location, *args)

    return mock.patch.object(Location, "read", faulty)


def test_only_new_and_changed_files_are_processed(survey, out):
    results_of(survey, out)
    before = rows_of(out)
    fill(survey, {"d1/b.jpg": black_jpeg(), "d3/new.jpg": jpeg(3)})
    assert results_of(survey, out).processed == 2
    after = rows_of(out)
    assert len(after) == 4 and after["d1/a.jpg"] == before["d1/a.jpg"]
    assert after["d1/b.jpg"]["faults"] == ["black"]


@pytest.mark.parametrize("exclude", [(), ("nothing",)])
def test_an_unchanged_source_opens_no_archive_and_starts_no_ray(survey, out, exclude):
    archives = {"t.tgz": tar_of({"x.jpg": jpeg()}, "gz"), "none.zip": zip_of({"a.txt": b""})}
    results_of(
        fill(survey, archives | {"v.mp4": video_of(40), "bad.jpg": b"", "bad.tar": b"x"}), out
    )
    with mock.patch.object(driver.Driver, "process", side_effect=AssertionError):
        assert run(survey, out, Settings(exclude=exclude)).processed == 0


def test_rows_of_files_that_leave_are_kept_and_marked(survey, out):
    results_of(survey, out)
    (survey / "d1/a.jpg").rename(survey.parent / "a.jpg")
    assert results_of(survey, out).totals.absent == 1
    assert [key for key, row in rows_of(out).items() if not row["present"]] == ["d1/a.jpg"]
    assert (out / "enhanced/d1/a.jpg").exists()
    (survey.parent / "a.jpg").rename(survey / "d1/a.jpg")
    summary = results_of(survey, out)
    assert (summary.processed, summary.totals.absent, summary.totals.frames) == (0, 0, 3)


def test_no_filter_or_failed_listing_marks_a_row_as_gone(survey, out):
    results_of(survey, out)
    assert results_of(survey, out, include=["d1"]).totals.absent == 0

    scandir = os.scandir

    def forbidden(path):
        if str(path).endswith("survey/d2"):
            raise PermissionError(errno.EACCES, "Permission denied")
        return scandir(path)

    with (
        mock.patch("os.scandir", forbidden),
        pytest.raises(RunError, match=r"d2 \(Permission denied"),
    ):
        results_of(survey, out)
    for folder in survey.iterdir():
        shutil.rmtree(folder)
    with pytest.raises(UsageError, match="no frames"):
        results_of(survey, out)
    assert all(row["present"] for row in rows_of(out).values())


def test_a_wider_filter_takes_in_the_rest_of_an_archive(survey, out):
    fill(survey, {"t.tar": tar_of({"left/1.jpg": jpeg(2), "right/1.jpg": jpeg(3)})})
    results_of(survey, out, include=["left", "D1/*.JPG"], exclude=["b.jpg"])
    assert set(rows_of(out)) == {"t.tar/left/1.jpg", "d1/a.jpg"}
    assert results_of(survey, out).processed == 3


def test_a_wider_write_fills_in_the_missing_images(survey, out):
    fill(survey, {"t.tar": tar_of({"1.jpg": jpeg(2), "2.jpg": black_jpeg()})})
    steps = [results_of(survey, out, write=write) for write in ("none", "kept", "all", "none")]
    assert [(s.processed, s.totals.images) for s in steps] == [(5, 0), (3, 3), (2, 5), (0, 5)]


@pytest.mark.parametrize(("name", "pack"), [("t.tar", tar_of), ("t.zip", zip_of)])
def test_a_changed_archive_replaces_all_its_rows(survey, out, name, pack):
    results_of(fill(survey, {name: pack({"1.jpg": jpeg(1), "2.jpg": jpeg(2)})}), out)
    results_of(fill(survey, {name: pack({"2.jpg": black_jpeg(), "3.jpg": jpeg(3)})}), out)
    rows = {key: row for key, row in rows_of(out).items() if row["dive"] == name}
    assert set(rows) == {f"{name}/2.jpg", f"{name}/3.jpg"}
    assert rows[f"{name}/2.jpg"]["faults"] == ["black"]
    assert Location.of(out / "enhanced" / name).files() == ["2.jpg", "3.jpg"]


def test_a_passing_fault_is_tried_again(survey, out):
    with failing_reads("a.jpg", OSError(errno.EIO, "Input/output error")):
        results_of(survey, out)
    assert "Input/output error" in rows_of(out)["d1/a.jpg"]["error"]
    summary = results_of(survey, out)
    assert (summary.processed, summary.totals.errors) == (1, 0)


def test_an_archive_that_could_not_be_opened_loses_its_error_row_once_it_can(survey, out):
    fill(survey, {"t.tgz": tar_of({"1.jpg": jpeg()}, "gz")})
    opener = Location.open

    def faulty(location, *args, **options):
        if location.name == "t.tgz":
            raise OSError(errno.EIO, "Input/output error")
        return opener(location, *args, **options)

    with mock.patch.object(Location, "open", faulty):
        results_of(survey, out)
    assert rows_of(out)["t.tgz"]["retry"]
    results_of(survey, out)
    assert {key for key in rows_of(out) if key.startswith("t.")} == {"t.tgz/1.jpg"}


def test_a_full_disk_stops_the_run_and_makes_no_error_rows(survey, out):
    write = Path.write_bytes

    def full(path, content):
        if bytes(content[:2]) == b"\xff\xd8":
            raise OSError(errno.ENOSPC, "No space left on device")
        return write(path, content)

    with (
        mock.patch.object(Path, "write_bytes", full),
        pytest.raises(RunError, match="No space left"),
    ):
        results_of(survey, out)
    assert rows_of(out) == {} and status(out).state == "unfinished"
    assert results_of(survey, out).totals.images == 3 and status(out).state == "finished"


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"enhance": False}, "enhance True .now False"),
        ({"image_format": "png"}, "image format jpeg .now png"),
        ({"interval": 2}, "interval 1.0 .now 2"),
        ({"bit_depth": 12}, "bit depth None .now 12"),
    ],
)
def test_other_settings_are_refused_with_what_differs(survey, out, change, named):
    results_of(survey, out)
    with pytest.raises(UsageError, match=named):
        results_of(survey, out, **change)


def test_later_runs_keep_to_the_stored_weights(survey, out, tmp_path):
    packaged = Weights.open(None, "scorer")
    own = Weights.of(packaged.network(), "scorer", {"note": "another file"})
    fill(tmp_path, {"own": own.content, "packaged": packaged.content})
    results_of(survey, out, scorer=tmp_path / "own")
    summary = results_of(fill(survey, {"new.jpg": jpeg(4)}), out)
    assert own.id in summary.notes[0]
    assert {row["scorer"] for row in rows_of(out).values()} == {own.id}
    with pytest.raises(UsageError, match=f"scorer {own.id} .now {packaged.id}"):
        results_of(survey, out, scorer=tmp_path / "packaged")


def test_a_moved_source_keeps_its_rows_where_sizes_match(survey, out, tmp_path):
    results_of(fill(survey, {"t.tgz": tar_of({"1.jpg": jpeg(5)}, "gz")}), out)
    copy = shutil.copytree(survey, tmp_path / "copy", copy_function=shutil.copyfile)
    fill(copy, {"d1/a.jpg": black_jpeg()})
    with pytest.raises(UsageError, match="--moved"):
        results_of(copy, out)
    assert results_of(copy, out, moved=True).processed == 1
    assert results_of(copy, out).processed == 0


def test_thresholds_and_dives_change_with_no_second_pass(survey, out):
    results_of(survey, out)
    summary = results_of(survey, out, thresholds={"min_brightness": 256}, dive_pattern=r"^d(\d)")
    assert (summary.processed, summary.totals.faults) == (0, {"black": 3})
    results_of(fill(survey, {"d7/x/e.jpg": jpeg(4)}), out)
    rows = rows_of(out).values()
    assert sorted(row["dive"] for row in rows) == ["1", "1", "2", "7"]
    assert {row["verdict"] for row in rows} == {"reject"}


def test_a_lost_table_file_is_made_again(survey, out):
    results_of(fill(survey, {"t.tar": tar_of({"1.jpg": jpeg(5)})}), out)
    next((out / "frames").iterdir()).unlink()
    assert results_of(survey, out).totals.frames == 4
