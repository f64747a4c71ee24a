"""Whatever a crash, a power cut or a passing fault leaves in OUT, the next run puts right."""

import errno
import os
import shutil
from unittest import mock

import pytest
from frames import fill, jpeg, tar_of
from in_process import results_of, rows_of

from seasift.pipelines import Location, RunError, UsageError, status
from seasift.pipelines.processing import driver
from seasift.pipelines.processing.inventory import Inventory
from seasift.pipelines.results import publishing
from seasift.pipelines.results.journal import Journal
from seasift.pipelines.results.layout import CONTAINERS, JOURNAL


@pytest.fixture(autouse=True)
def small_table_files_and_no_report(monkeypatch):
    monkeypatch.setattr(publishing, "ROWS_IN_FILE", 1)
    monkeypatch.setattr(driver, "report_on_run", lambda *_: None)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def survey(tmp_path):
    return fill(tmp_path / "survey", {"d1/a.jpg": jpeg(0), "d2/b.jpg": jpeg(1)})


def failing(owner, method, when):
    real = getattr(owner, method)

    def faulty(*args):
        if when(*args):
            raise OSError(errno.EIO, "Input/output error")
        return real(*args)

    return mock.patch.object(owner, method, faulty)


def test_relabelling_that_was_stopped_leaves_no_mixed_table(survey, out):
    results_of(survey, out)
    before = rows_of(out)
    with (
        failing(Journal, "write", lambda _, name, content: name.endswith("000001.parquet")),
        pytest.raises(RunError),
    ):
        results_of(survey, out, dive_pattern=r"\d")
    assert [row["dive"] for row in rows_of(out).values()] == ["1", "d2"]
    results_of(survey, out)
    assert rows_of(out) == before


def test_a_stopped_replacement_leaves_no_image_without_a_row(survey, out):
    results_of(survey, out)
    fill(survey, {"d1/a.jpg": b"no longer an image"})
    with (
        failing(Journal, "delete", lambda _, names: "enhanced/d1/a.jpg" in names),
        pytest.raises(RunError),
    ):
        results_of(survey, out)
    results_of(survey, out)
    assert Location.of(out / "enhanced").files() == ["d2/b.jpg"]


def test_an_archive_put_back_as_it_was_loses_the_rows_of_its_other_version(tmp_path, out):
    survey = fill(tmp_path / "survey", {"t.tar": tar_of({"1.jpg": jpeg(1)})})
    results_of(survey, out)
    (survey / "t.tar").rename(tmp_path / "t.tar")
    results_of(fill(survey, {"t.tar": tar_of({"2.jpg": jpeg(2)})}), out, sample=1)
    assert set(rows_of(out)) == {"t.tar/1.jpg", "t.tar/2.jpg"}
    (tmp_path / "t.tar").replace(survey / "t.tar")
    results_of(survey, out)
    assert set(rows_of(out)) == {"t.tar/1.jpg"}


def test_an_image_that_could_not_be_filled_in_is_tried_again(survey, out):
    results_of(survey, out, write="none")
    with failing(Location, "read", lambda file, *_: file.name == "a.jpg"):
        assert results_of(survey, out).totals.images == 1
    assert results_of(survey, out).totals.images == 2


def test_files_emptied_by_a_power_cut_are_made_again_or_named(survey, out):
    results_of(survey, out, sample=1)
    fill(out, {f"{JOURNAL}/00000001-0.parquet": b"", CONTAINERS: b""})
    assert status(out).totals.frames == 1
    fill(out, {"frames/part-000000.parquet": b""})
    with pytest.raises(RunError, match=r"part-000000\.parquet is damaged"):
        results_of(survey, out)
    (out / "frames/part-000000.parquet").unlink()
    assert results_of(survey, out).totals.frames == 2


def test_a_list_whose_disk_is_away_marks_no_row_as_gone(tmp_path, out):
    files = {".cache/a.jpg": jpeg(), "list.txt": b".cache/a.jpg"}
    listed = fill(tmp_path, files) / "list.txt"
    results_of(listed, out)
    shutil.rmtree(tmp_path / ".cache")
    with pytest.raises(UsageError, match="none that is there"):
        results_of(listed, out)
    assert rows_of(out)[".cache/a.jpg"]["present"]


def test_moves_and_departures_reach_every_table_file(survey, out):
    results_of(fill(survey, {"d3/c.jpg": jpeg(2)}), out)
    for key in ("d1/a.jpg", "d2/b.jpg"):
        os.utime(survey / key, (1, 1))
    (survey / "d3/c.jpg").unlink()
    summary = results_of(survey, out, moved=True)
    assert (summary.processed, summary.totals.frames, summary.totals.absent) == (0, 2, 1)


def test_results_inside_the_source_do_not_make_it_seem_changed(survey):
    results_of(survey, survey / "out")
    with mock.patch.object(Inventory, "compare", side_effect=AssertionError):
        assert results_of(survey, survey / "out").skipped == {}
