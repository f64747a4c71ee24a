"""What one run makes of a folder."""

import hashlib
import io
import json
import os
from datetime import datetime

import duckdb
import numpy as np
import pandas as pd
import pytest
from frames import black_jpeg, fill, jpeg, shots, tar_of
from in_process import results_of, rows_of
from PIL import Image

from seasift.models import Enhancer, Scorer
from seasift.pipelines import Location, UsageError
from seasift.pipelines.images import Metadata, decode, encode


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def survey(tmp_path):
    return tmp_path / "survey"


def images_in(out):
    return {f"enhanced/{name}" for name in Location.of(out / "enhanced").files()}


def tiff_of(*pictures):
    stored = io.BytesIO()
    first, *rest = map(Image.fromarray, pictures)
    first.save(stored, "TIFF", save_all=True, append_images=rest)
    return stored.getvalue()


def test_row_and_image_carry_the_frames_geometry_time_and_place(survey, out):
    taken = datetime(2018, 11, 26, 4, 5, 6, 780000)
    about = Metadata(
        taken_at=taken, utc_offset="+10:00", latitude=-44.25, longitude=147.5, orientation=6
    )
    content = encode(shots()[0].raw, "jpeg", about)
    results_of(fill(survey, {"dive/a.JPG": content}), out)

    row = rows_of(out)["dive/a.JPG"]
    assert row.items() >= {
        "dive": "dive", "status": "ok", "error": None, "present": True, "width": 480, "height": 320,
        "taken_at": taken, "utc_offset": "+10:00", "latitude": -44.25, "longitude": 147.5,
        "enhanced": "enhanced/dive/a.JPG", "sha256": hashlib.sha256(content).hexdigest(),
    }.items()  # fmt: skip
    with Image.open(out / row["enhanced"]) as image:
        exif = image.getexif()
        assert (image.size, exif[274]) == ((480, 320), 6)
        assert exif.get_ifd(0x8769)[36867] == "2018:11:26 04:05:06"
        assert exif.get_ifd(0x8825)[2] == (44, 15, 0)
    assert (survey / "dive/a.JPG").read_bytes() == content


def test_the_command_and_the_python_models_agree(survey, out):
    results_of(fill(survey, {"a.jpg": jpeg()}), out, image_format="png")
    row, raw = rows_of(out)["a.jpg"], decode(jpeg()).pixels
    written = np.asarray(Image.open(out / "enhanced/a.jpg.png"))
    assert np.array_equal(written, Enhancer()(raw))
    assert row["quality_raw"] == pytest.approx(Scorer()(raw), abs=0.01)
    assert row["quality"] == pytest.approx(Scorer()(written), abs=0.02)


def test_pandas_and_duckdb_read_the_table_as_it_is(survey, out):
    results_of(fill(survey, {"a.jpg": jpeg(), "bad.jpg": b"no"}), out)
    assert sorted(pd.read_parquet(out / "frames")["key"]) == ["a.jpg", "bad.jpg"]
    assert duckdb.sql(f"SELECT count(*) FROM '{out}/frames/*.parquet'").fetchall() == [(2,)]
    assert json.loads((out / "run.json").read_text())["totals"]["errors"] == 1


def test_unreadable_files_are_error_rows_and_the_run_goes_on(survey, out):
    fill(
        survey,
        {"empty.jpg": b"", "text.png": b"hello", "cut.jpg": jpeg()[:-9000], "ok.jpg": jpeg()},
    )
    (survey / "link.jpg").symlink_to(survey / "nowhere")
    summary = results_of(survey, out)
    rows = rows_of(out)
    assert rows["empty.jpg"]["error"] == "the file is empty"
    assert "not an image" in rows["text.png"]["error"]
    assert "not there" in rows["link.jpg"]["error"]
    assert {rows[key]["verdict"] for key in ("empty.jpg", "text.png", "link.jpg")} == {"reject"}
    assert "damaged" in rows["cut.jpg"]["faults"] and rows["cut.jpg"]["verdict"] != "keep"
    assert (summary.totals.frames, summary.totals.errors, summary.totals.retries) == (5, 3, 1)


@pytest.mark.parametrize(("write", "written"), [("all", "ab"), ("kept", "a"), ("none", "")])
def test_write_chooses_the_images_but_not_the_scores(survey, out, write, written):
    results_of(fill(survey, {"a.jpg": jpeg(), "b.jpg": black_jpeg()}), out, write=write)
    rows = rows_of(out)
    assert images_in(out) == {f"enhanced/{name}.jpg" for name in written}
    assert {row["enhanced"] for row in rows.values()} - {None} == images_in(out)
    assert rows["a.jpg"]["quality"] != rows["a.jpg"]["quality_raw"]
    assert (rows["b.jpg"]["verdict"], rows["b.jpg"]["faults"]) == ("reject", ["black"])


def test_without_enhancement_quality_is_the_originals(survey, out):
    results_of(fill(survey, {"a.jpg": jpeg()}), out, enhance=False)
    row = rows_of(out)["a.jpg"]
    assert row["quality"] == row["quality_raw"]
    assert row["enhanced"] is row["enhancer"] is None and not images_in(out)


def test_flat_white_and_one_pixel_frames_get_a_finite_score_and_a_fault(survey, out):
    sizes = {"flat": (50, 70, 128), "white": (50, 70, 255), "dot": (1, 1, 90), "line": (1, 900, 9)}
    files = {
        f"{n}.png": encode(np.full((h, w), v, np.uint8), "png") for n, (h, w, v) in sizes.items()
    }
    results_of(fill(survey, files), out)
    for row in rows_of(out).values():
        assert 0 <= row["quality"] <= 1 and 0 <= row["quality_raw"] <= 1 and row["faults"]
        assert Image.open(out / row["enhanced"]).mode == "L"


def test_every_page_of_a_tiff_has_a_row_until_the_file_loses_it(survey, out):
    pages = [shot.raw for shot in shots()[:3]]
    results_of(fill(survey, {"s.tif": tiff_of(*pages)}), out)
    assert set(rows_of(out)) == {"s.tif", "s.tif/page2", "s.tif/page3"}
    results_of(fill(survey, {"s.tif": tiff_of(*pages[:2])}), out)
    assert set(rows_of(out)) == {"s.tif", "s.tif/page2"}
    assert images_in(out) == {"enhanced/s.tif.jpg", "enhanced/s.tif/page2.jpg"}


def test_odd_names_are_literal_keys_and_never_share_an_image(survey, tmp_path):
    out = tmp_path / "out [1]"
    plain = [
        "dive[1]/a b+c%20.jpg",
        "潜水/ü.jpg",
        "d1/x.jpg",
        "d2/x.jpg",
        "b.jpg",
        "b.png",
        "it's.jpg",
    ]
    clashing = ["A.jpg", "a.jpg", "c.png", "c.png.jpg", "q?.jpg", "q*.jpg", "T.tar/x.jpg"]
    files = {
        name: jpeg(i) for i, name in enumerate([*plain, *clashing, os.fsdecode(b"caf\xe9.jpg")])
    }
    members = ["../../up.jpg", "/root.jpg", "x.jpg", "X.jpg"]
    results_of(fill(survey, files | {"t.tar": tar_of(dict.fromkeys(members, jpeg()))}), out)

    rows = rows_of(out)
    assert set(rows) == {*plain, *clashing, "caf\\xe9.jpg", *(f"t.tar/{name}" for name in members)}
    assert {row["enhanced"] for row in rows.values()} == images_in(out)
    assert len({name.lower() for name in images_in(out)}) == len(rows)
    assert all(rows[name]["enhanced"].startswith(f"enhanced/{name}") for name in plain)
    assert {path.name for path in tmp_path.iterdir()} == {"survey", "out [1]"}


def test_a_later_namesake_does_not_take_an_earlier_frames_image(survey, out):
    results_of(fill(survey, {"a.jpg": jpeg(0)}), out)
    results_of(fill(survey, {"A.jpg": jpeg(1), "a.jpg": jpeg(2)}), out)
    rows = rows_of(out)
    assert rows["a.jpg"]["enhanced"] == "enhanced/a.jpg" != rows["A.jpg"]["enhanced"].lower()


def test_other_files_are_counted_by_kind(survey, out):
    clutter = ["._a.jpg", ".DS_Store", "d/Thumbs.db", "a.CR2", "b.cr2", "log.csv", "README"]
    inner = {"in.jpg": jpeg(), "__MACOSX/._in.jpg": b"x", "more.zip": b"x", "raw.cr2": b"x"}
    fill(survey, dict.fromkeys(clutter, b"x") | {"a.jpg": jpeg(), "d.tgz": tar_of(inner, "gz")})
    expected = {
        "hidden or system": 4,
        ".cr2": 3,
        ".csv": 1,
        "no extension": 1,
        ".zip inside an archive": 1,
    }
    assert results_of(survey, out).skipped == expected
    assert results_of(survey, out, retry_errors=True).skipped == expected
    assert set(rows_of(out)) == {"a.jpg", "d.tgz/in.jpg"}


@pytest.mark.parametrize("inside", ["results", "."])
def test_results_inside_the_source_are_not_read_back(survey, inside):
    fill(survey, {"a.jpg": jpeg(), "d/enhanced/b.jpg": jpeg(1)})
    results_of(survey, survey / "older")
    results_of(survey, survey / inside)
    assert results_of(survey, survey / inside).processed == 0
    assert set(rows_of(survey / inside)) == {"a.jpg", "d/enhanced/b.jpg"}


def test_a_users_own_folders_are_never_written_over(survey, out):
    fill(out, {"enhanced/a.jpg": b"mine"})
    with pytest.raises(UsageError, match="nothing is overwritten"):
        results_of(fill(survey, {"a.jpg": jpeg()}), out)
    assert Location.of(out).files() == ["enhanced/a.jpg"]


def test_a_source_without_frames_leaves_nothing_behind(survey, out):
    with pytest.raises(UsageError, match="holds no frames"):
        results_of(fill(survey, {"notes.txt": b"x"}), out)
    assert not out.exists()


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("l.txt", "d/a.jpg\r\n\r\n{b}\r\ngone.jpg\r\nd/a.jpg"),
        ("l.csv", "n;File\n1;d/a.jpg\n2;{b}\n3;gone.jpg"),
    ],
)
def test_a_file_list_keeps_its_paths_as_keys(survey, out, name, text):
    fill(survey, {"d/a.jpg": jpeg(0), "b.jpg": jpeg(1), "unlisted.jpg": jpeg(2)})
    fill(survey, {name: text.format(b=survey / "b.jpg").encode()})
    results_of(survey / name, out)
    statuses = {key: row["status"] for key, row in rows_of(out).items()}
    assert statuses == {"d/a.jpg": "ok", str(survey / "b.jpg"): "ok", "gone.jpg": "error"}

    (survey / "d/a.jpg").unlink()
    results_of(survey / name, out)
    assert rows_of(out)["d/a.jpg"].items() >= {"status": "ok", "present": False}.items()


def test_a_mask_hides_an_overlay_from_the_fault_checks(survey, out, tmp_path):
    pixels, mask = shots()[0].raw.copy(), np.zeros((32, 48), np.uint8)
    pixels[:120], mask[:13] = 255, 255
    fill(survey, {"a.png": encode(pixels, "png")})
    results_of(survey, tmp_path / "unmasked")
    results_of(survey, out, mask=fill(tmp_path, {"mask.png": encode(mask, "png")}) / "mask.png")
    assert "blown_out" in rows_of(tmp_path / "unmasked")["a.png"]["faults"]
    assert "blown_out" not in rows_of(out)["a.png"]["faults"]


def test_a_sample_is_spread_and_estimates_the_whole(survey, out):
    files = {f"d{i // 10}/{i}.jpg": jpeg(i) for i in range(40)}
    estimate = results_of(fill(survey, files), out, sample=8).estimate
    assert sorted(row["dive"] for row in rows_of(out).values()) == sorted(
        ["d0", "d1", "d2", "d3"] * 2
    )
    assert results_of(survey, out).processed == 32
    size = sum((out / name).stat().st_size for name in images_in(out))
    assert estimate.frames == pytest.approx(40, rel=0.15)
    assert estimate.image_bytes == pytest.approx(size, rel=0.15)


def test_every_sample_format_gives_a_row(data, out):
    results_of(data / "formats", out)
    rows = rows_of(out)
    assert {key: row["error"] for key, row in rows.items() if row["error"]} == {}
    assert "damaged" in rows["truncated/p82pkvoqn3.JPG"]["faults"]
    guessed = rows["derived/rgb_12in16_lsb.tif"]
    assert (guessed["verdict"], guessed["bit_depth"]) == ("review", 12)
    for row in rows.values():
        assert Image.open(out / row["enhanced"]).size == (row["width"], row["height"])
