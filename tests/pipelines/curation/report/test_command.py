"""When the report is written, and what it takes to get its pictures."""

import base64
import io
import json
import re
import shutil

import numpy as np
import pytest
from command import seasift
from frames import black_jpeg, fill, jpeg, tar_of, video_of, zip_of
from in_process import results_of
from invented import invented_rows, store
from PIL import Image

from seasift.pipelines import Location, UsageError, report
from seasift.pipelines.curation.report import pictures
from seasift.pipelines.sources import archives

FRAMES = {"a/1.jpg": jpeg(1), "a/2.jpg": jpeg(2), "a/black.jpg": black_jpeg()}


def page_of(out):
    return (Location.of(out) / "report.html").read().decode()


def data_of(out):
    return json.loads(re.search(r'id="data">(.*?)</script>', page_of(out))[1])


def test_run_writes_the_report_when_it_is_missing_or_out_of_date(tmp_path):
    source, out = fill(tmp_path / "survey", FRAMES | {"a/empty.jpg": b""}), tmp_path / "out"
    results_of(source, out)
    assert "2 of 4 frames" in page_of(out)
    assert "the file is empty" in page_of(out)
    assert "partial" not in page_of(out)

    (out / "report.html").write_text("untouched")
    results_of(source, out)
    assert page_of(out) == "untouched"
    (out / "report.html").unlink()
    results_of(source, out)
    assert "2 of 4 frames" in page_of(out)
    results_of(source, out, thresholds={"min_brightness": 255})
    assert "0 of 4 frames" in page_of(out)


def test_sample_is_called_partial(tmp_path):
    results_of(fill(tmp_path / "survey", FRAMES), tmp_path / "out", sample=2)
    assert "These results are partial" in page_of(tmp_path / "out")


def test_originals_come_from_every_kind_of_source(tmp_path):
    files = {
        "a.tar": tar_of({"1.jpg": jpeg(1)}),
        "b.tar.gz": tar_of({"1.jpg": jpeg(2)}, "gz"),
        "c.zip": zip_of({"1.jpg": jpeg(3)}),
        "d.mp4": video_of(5),
    }
    results_of(fill(tmp_path / "survey", files), tmp_path / "out", enhance=False)
    assert len(data_of(tmp_path / "out")["pictures"]) == 4
    assert "missing from this page" not in page_of(tmp_path / "out")


def test_large_compressed_tar_is_read_again_only_on_request(tmp_path, monkeypatch):
    padding = np.random.default_rng(0).bytes(33 << 20)
    source = fill(tmp_path / "survey", {"a.tar.gz": tar_of({"x.bin": padding} | FRAMES, "gz")})
    passes, stream = [], archives.stream_tar
    monkeypatch.setattr(archives, "stream_tar", lambda *a: passes.append(1) or stream(*a))
    results_of(source, tmp_path / "out")
    assert len(passes) == 1
    assert "Enhanced: <bdi>a.tar.gz/a/black.jpg" in page_of(tmp_path / "out")
    assert "--all-pictures" in page_of(tmp_path / "out")

    report(tmp_path / "out", all_pictures=True)
    assert len(passes) == 2
    assert "missing from this page" not in page_of(tmp_path / "out")


def test_pictures_that_cannot_be_had_are_named_and_fail_nothing(tmp_path):
    source, out = fill(tmp_path / "survey", FRAMES), tmp_path / "out"
    results_of(source, out)
    (source / "a/1.jpg").write_bytes(jpeg(5))
    (out / "enhanced/a/2.jpg").write_bytes(b"rubbish")
    report(out)
    assert "No picture: the file has changed since the run" in page_of(out)
    assert "No picture: the file is not an image" in page_of(out)

    shutil.rmtree(source)
    shutil.rmtree(out / "enhanced")
    report(out)
    assert data_of(out)["pictures"] == []
    assert "2 of 3 frames" in page_of(out)


def test_source_that_cannot_even_be_opened_costs_only_its_pictures(tmp_path):
    report(store(tmp_path / "out", invented_rows(3), source="nowhere://survey"))
    assert "the source could not be reached" in page_of(tmp_path / "out")


def test_noisy_pictures_are_shrunk_to_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(pictures, "MOST_BYTES", 100_000)
    names = [f"enhanced/{n}.png" for n in range(4)]
    out = store(tmp_path / "out", invented_rows(4, enhanced=names))
    (out / "enhanced").mkdir()
    for seed, name in enumerate(names):
        noise = np.random.default_rng(seed).integers(0, 256, (400, 600), np.uint8)
        Image.fromarray(noise).save(out / name)
    report(out)
    files = [base64.b64decode(url.partition(",")[2]) for url in data_of(out)["pictures"]]
    assert 50_000 < sum(map(len, files)) <= 100_000
    shapes = [np.divide(*Image.open(io.BytesIO(file)).size) for file in files]
    assert shapes == pytest.approx([1.5] * 4, abs=0.02)


@pytest.mark.parametrize(
    ("file", "side", "threads"),
    [
        ("a.jpg", 1000, 16),
        ("a.jpg", None, 16),
        ("a.jpg", 5000, 4),
        ("a.mp4", 9, 4),
        ("a.tar", 9, 4),
    ],
)
def test_only_small_lone_images_are_fetched_many_at_once(file, side, threads):
    assert pictures.threads_for([{"file": file, "width": side, "height": side}]) == threads


def test_long_dive_is_summed_without_losing_a_frame(tmp_path):
    rows = invented_rows(60_001, dives=1)
    report(store(tmp_path / "out", rows))
    data, verdicts = data_of(tmp_path / "out"), rows["verdict"].to_pylist()
    expected = [verdicts.count(name) for name in ("keep", "review", "reject")]
    assert np.sum([step["counts"] for step in data["dives"][0]], axis=0).tolist() == expected
    assert np.sum(data["histogram"], axis=0).tolist() == expected
    assert len(page_of(tmp_path / "out")) < 150_000


def test_damaged_calibration_is_shown_and_fails_nothing(tmp_path):
    out = store(tmp_path / "out", invented_rows(3))
    (out / "calibration.json").write_text("[]")
    report(out)
    assert "calibration.json is damaged" in page_of(out)


def test_report_on_s3_has_its_pictures(s3):
    results_of(fill(Location.of(f"{s3}/survey"), FRAMES), f"{s3}/out")
    (Location.of(f"{s3}/out") / "report.html").delete()
    assert seasift("report", f"{s3}/out").stdout == f"Report: {s3}/out/report.html\n"
    assert len(data_of(f"{s3}/out")["pictures"]) >= 5
    assert "missing from this page" not in page_of(f"{s3}/out")


def test_command_takes_logs_a_moved_source_and_another_place_to_write(tmp_path):
    results_of(fill(tmp_path / "survey", FRAMES), tmp_path / "out")
    (tmp_path / "survey").rename(tmp_path / "moved")
    (tmp_path / "log.csv").write_text("filename,up,longitude\na/1.jpg,-44.5,147.25\n")
    options = "--navigation log.csv --column latitude=up --source moved --to sent/report.html"
    assert "1 of 3 readable" in seasift("report", "out", *options.split(), cwd=tmp_path).stdout
    assert data_of(tmp_path / "sent")["dives"][0][0]["fix"] == [-44.5, 147.25]
    assert "missing from this page" not in page_of(tmp_path / "sent")


def test_wrong_calls_write_nothing(tmp_path):
    with pytest.raises(UsageError, match="holds no results"):
        report(tmp_path)
    out = store(tmp_path / "out", invented_rows(3))
    with pytest.raises(UsageError, match=r"\.html file"):
        report(out, out / "run.json")
    assert not list(tmp_path.rglob("*.html"))
