"""The page as a reader meets it, in a browser."""

import csv
import hashlib
import io
import re

import numpy as np
import pytest
from frames import fill
from invented import invented_rows, store
from PIL import Image

from seasift.pipelines import calibrate, report
from seasift.pipelines.curation.navigation.options import Navigation

COUNT = 60
RED = (200, 0, 0)
HOSTILE = [
    "</script><script>alert(1)</script>.jpg",
    '"><img src=//127.0.0.1/x onerror=alert(2)>.jpg',
    "<!--<script>{{ 7 * 7 }} &amp; '.jpg",
    "=SUM(1,2).jpg",
    " -two\nlines; ü 魚.jpg",
    "__proto__",
]


@pytest.fixture(scope="module")
def make(tmp_path_factory, flat):
    """Frame n has quality (n + 20) / 100. Its original is red; enhanced, it is grey level 4 n."""

    def make(**columns):
        folder = tmp_path_factory.mktemp("page")
        files = [f"{n}.jpg" for n in range(COUNT)]
        originals = {file: flat(RED) + file.encode() for file in files}
        fill(folder / "survey", originals)
        fill(folder / "out/enhanced", {file: flat((4 * n,) * 3) for n, file in enumerate(files)})
        usual = {
            "file": files,
            "sha256": [hashlib.sha256(content).hexdigest() for content in originals.values()],
            "enhanced": [f"enhanced/{file}" for file in files],
            "quality": [(n + 20) / 100 for n in range(COUNT)],
            "verdict": (["keep"] * 4 + ["review", "reject"]) * 10,
        }
        rows = invented_rows(COUNT, dives=2, **usual | columns)
        report(store(folder / "out", rows))
        return folder / "out", rows["key"].to_pylist()

    return make


@pytest.fixture(scope="module")
def survey(make):
    return make()


def colour(element, across=0.5):
    shot = Image.open(io.BytesIO(element.screenshot())).convert("RGB")
    return shot.getpixel((int(across * shot.width), int(0.7 * shot.height)))


def frame_on_show(page):
    return round(colour(page.locator("#marking img"))[0] / 4)


def saved(page, folder):
    with page.expect_download() as download:
        page.locator(".save:visible").last.click()
    download.value.save_as(folder / "marks.csv")
    with (folder / "marks.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row["key"]: row["mark"] for row in csv.DictReader(file)}


def test_totals_reconcile_with_the_dives_and_every_picture_loads(survey, visit):
    page = visit(survey[0])
    assert page.locator(".tile b").all_inner_texts() == ["40", "10", "10"]
    assert page.locator(".dive .counts span").all_inner_texts() == ["20", "5", "5"] * 2
    assert sum(map(int, re.findall(r"(\d+) rejected", page.inner_text("#reasons")))) == 10
    assert "5c0de5c0de00" in page.inner_text("#methods")
    assert page.locator("section img").count() > 20
    assert page.evaluate("[...document.querySelectorAll('figure img')].every(i => i.naturalWidth)")


def test_cut_counts_as_min_quality_does_and_shows_the_frames_on_either_side(survey, visit):
    page = visit(survey[0])
    # Times 100, each of these falls just short of a whole number.
    for cut in (29, 57, 58):
        page.locator("#cut").fill(str(cut))
        usable = [n + 20 for n in range(COUNT) if n % 6 != 5]
        below, above = [q for q in usable if q < cut], [q for q in usable if q >= cut]
        assert f"passes {len(above)} of the 50" in page.inner_text("#cut-summary")
        assert page.inner_text("#quality pre").endswith(f"--min-quality 0.{cut}")
        for side, expected in (("#below", below[-4:]), ("#above", above[:4])):
            assert page.locator(f"{side} b").all_inner_texts() == [f"0.{q}0 " for q in expected]
    assert round(colour(page.locator("#above img").first)[0] / 4) == 58 - 20


def test_cut_follows_the_pointer_to_the_place_on_the_axis(survey, visit):
    page = visit(survey[0])
    page.locator("#cut").scroll_into_view_if_needed()
    tick = page.locator(".histogram text", has_text=re.compile(r"^0\.7$")).bounding_box()
    page.mouse.move(400, tick["y"] - 50)
    page.mouse.down()
    page.mouse.move(tick["x"] + tick["width"] / 2, tick["y"] - 50, steps=3)
    page.mouse.up()
    assert page.inner_text("#cut-value") == "0.70"


def test_slider_uncovers_the_original_up_to_the_pointer(survey, visit):
    pair = visit(survey[0]).locator(".pair").first

    def originals():
        return [np.allclose(colour(pair, x), RED, atol=9) for x in (0.1, 0.3, 0.7, 0.9)]

    assert originals() == [True, True, False, False]
    pair.click(position={"x": 0.8 * pair.bounding_box()["width"], "y": 100})
    assert originals() == [True, True, True, False]
    pair.locator("input").press("Home")
    assert originals() == [False] * 4


def test_marks_go_to_the_frame_on_show_and_survive_a_reload(survey, visit, tmp_path):
    out, keys = survey
    page, expected = visit(out), {}
    page.click("#start-marking")
    for key, mark in (("k", "keep"), ("R", "reject"), ("k", "keep")):
        expected[keys[frame_on_show(page)]] = mark
        page.keyboard.press(key)
    fourth = frame_on_show(page)
    page.keyboard.press("ArrowLeft")
    expected[keys[frame_on_show(page)]] = "reject"
    page.click("[data-key=r]")

    page.reload()
    page.click("#start-marking")
    assert frame_on_show(page) == fourth
    for key in ("k", "ArrowLeft", "u", "Escape", "k"):
        page.keyboard.press(key)
    assert saved(page, tmp_path) == expected


def test_held_key_marks_one_frame(survey, visit):
    page = visit(survey[0])
    page.click("#start-marking")
    for _ in range(5):
        page.keyboard.down("k")
    assert page.inner_text("#marking .tally").startswith("1 of 60")


def test_marking_shows_nothing_of_our_verdict(make, visit):
    verdicts = ["keep", "reject"] * 30
    written = [None if n % 2 else f"enhanced/{n}.jpg" for n in range(COUNT)]
    page = visit(make(verdict=verdicts, enhanced=written)[0])
    page.click("#start-marking")
    screens = set()
    for _ in range(6):
        assert np.allclose(colour(page.locator("#marking img")), RED, atol=9)
        screens.add(re.sub(r"Frame \d", "", page.inner_html("#marking")))
        page.keyboard.press("ArrowRight")
    assert len(screens) == 1


def test_marking_works_and_warns_where_the_browser_stores_nothing(survey, visit, tmp_path):
    page = visit(survey[0])
    page.add_init_script("Storage.prototype.setItem = () => { throw new Error('full') }")
    page.reload()
    page.click("#start-marking")
    for key in ("k", "r", "Escape"):
        page.keyboard.press(key)
    assert "will not remember" in page.inner_text("#memory")
    assert list(saved(page, tmp_path).values()) == ["keep", "reject"]


def test_hostile_names_stay_text_all_the_way_to_calibrate(make, visit, tmp_path):
    keys = HOSTILE + [f"{HOSTILE[n % 3]}{n}" for n in range(len(HOSTILE), COUNT)]
    out, _ = make(
        key=keys,
        dive=[HOSTILE[n // 30] for n in range(COUNT)],
        status=["ok"] * 59 + ["error"],
        error=[None] * 59 + [HOSTILE[1]],
    )
    page = visit(out)
    assert page.locator(".dive h3").all_text_contents() == HOSTILE[:2]
    assert page.locator("#errors td").all_text_contents() == ["1", HOSTILE[1], keys[59]]
    assert set(page.locator("figcaption bdi").all_text_contents()) <= set(keys)
    assert page.locator("script").count() == 2

    page.click("#start-marking")
    for number in range(59):
        page.keyboard.press("kr"[number % 2])
    marks = saved(page, tmp_path)
    assert not any(key.lstrip().startswith(tuple("=+-@")) for key in marks)
    assert {key.removeprefix("./") for key in marks} == set(keys[:59])
    found = calibrate(out, tmp_path / "marks.csv")
    assert (found.keep_marks, found.reject_marks) == (30, 29)
    report(out)
    assert "Calibrated on 59 marks" in visit(out).inner_text("#calibration")


def test_pointing_at_a_dive_names_the_frame(survey, visit):
    page = visit(survey[0])
    page.locator(".profile").last.locator("circle").nth(5).hover(force=True)
    named = page.locator(".dive figcaption").last.inner_text()
    assert named == "dive-0001/frame_0000035.jpg: quality 0.55, reject"


def test_long_wait_between_two_frames_is_drawn_as_a_gap(make, visit):
    seconds = 5 * np.arange(COUNT) + 595 * (np.arange(COUNT) >= 10)
    times = np.datetime64("2025-03-01", "us") + seconds * np.timedelta64(1, "s")
    labels = visit(make(taken_at=times)[0]).locator(".profile text", has_text="gap")
    assert labels.all_text_contents() == ["10 min gap"]


def test_logs_give_a_track_that_stays_whole_across_the_date_line(make, visit, tmp_path):
    out, keys = make(latitude=[None] * COUNT, longitude=[None] * COUNT)
    assert visit(out).locator(".track").count() == 0
    lines = [f"{keys[n]},-17,{(179.9985 + n / 1e4 + 180) % 360 - 180:.5f}" for n in range(30)]
    (tmp_path / "log.csv").write_text("\n".join(["filename,latitude,longitude", *lines]))
    report(out, navigation=Navigation(files=[tmp_path / "log.csv"]))
    page = visit(out)
    assert "30 of 60 readable frames" in page.inner_text("#dives")
    dots = page.locator(".track circle:not(.cursor)")
    across = dots.evaluate_all("dots => dots.map(dot => dot.cx.baseVal.value)")
    assert len(across) == 30
    assert across == sorted(across)
    # 29 steps of 0.0001° at 17° S are 308 m.
    scale = page.locator(".track .scale").evaluate("bar => bar.getBBox().width")
    assert "100 m" in page.locator(".track text").all_text_contents()
    assert 100 * (across[-1] - across[0]) / scale == pytest.approx(308, abs=2)


def test_many_dives_are_drawn_on_request_and_the_rest_are_counted(tmp_path, visit):
    report(store(tmp_path / "out", invented_rows(1000, dives=250)))
    page = visit(tmp_path / "out")
    assert page.locator(".dive:visible").count() == 10
    page.click("#all-dives")
    assert page.locator(".dive:visible .profile polyline").count() == 200
    assert "50 dives with 200 frames" in page.inner_text("#dives")


@pytest.mark.parametrize(
    "columns",
    [
        {"quality": [1.0]},
        {"quality": [0.0], "verdict": ["reject"], "taken_at": [None]},
        {"quality": [None], "verdict": ["reject"], "status": ["error"], "error": ["empty"]},
        {"present": [False]},
    ],
)
def test_one_odd_row_makes_a_working_page(tmp_path, visit, columns):
    report(store(tmp_path / "out", invented_rows(1, **columns)))
    page = visit(tmp_path / "out")
    assert not re.search("NaN|undefined|Infinity", page.inner_html("main"))
    assert page.locator("#start-marking").count() == 0
