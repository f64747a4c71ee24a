"""Make the README's pictures from `seasift demo`: python docs/pictures.py [FOLDER]

Needs Playwright, and `chromium` on PATH.
"""

import io
import sys
import tempfile
from pathlib import Path

import pyarrow.parquet as pq
from PIL import Image

from seasift.pipelines import demo

sys.path.append(str(Path(__file__).parents[1] / "tests"))

from browser import chromium

COLUMNS, WIDTH, GAP = 4, 400, 6


def before_and_after(folder: Path) -> Image.Image:
    """Kept frames at even steps through the survey: originals above, enhanced below."""
    rows = pq.read_table(folder / "results/frames", filters=[("verdict", "=", "keep")]).to_pylist()
    chosen = [rows[(2 * column + 1) * len(rows) // (2 * COLUMNS)] for column in range(COLUMNS)]
    height = WIDTH * chosen[0]["height"] // chosen[0]["width"]
    sheet = Image.new("RGB", (COLUMNS * (WIDTH + GAP) - GAP, 2 * height + GAP), "white")
    for column, row in enumerate(chosen):
        files = folder / "survey" / row["key"], folder / "results" / row["enhanced"]
        for line, file in enumerate(files):
            with Image.open(file) as frame:
                small = frame.resize((WIDTH, height), Image.Resampling.LANCZOS)
            sheet.paste(small, (column * (WIDTH + GAP), line * (height + GAP)))
    return sheet


def screenshot(report: Path) -> Image.Image:
    """The top of the report, beside its charts."""
    width, height = 1160, 1250
    sheet = Image.new("RGB", (2 * width, height))
    with chromium() as browser:
        page = browser.new_page(viewport={"width": width, "height": height})
        page.goto(report.as_uri())
        sheet.paste(Image.open(io.BytesIO(page.screenshot())))
        # These make room for a dive. The command would also show a temporary path.
        page.add_style_tag(content="nav, pre, .notice { display: none }")
        page.locator("#quality").evaluate("section => scrollTo(0, section.offsetTop - 24)")
        sheet.paste(Image.open(io.BytesIO(page.screenshot())), (width, 0))
    return sheet.resize((width * 3 // 2, height * 3 // 4), Image.Resampling.LANCZOS)


def main(images: Path) -> None:
    images.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        demo(folder)
        before_and_after(Path(folder)).save(images / "before-after.jpg", quality=85)
        shot = screenshot(Path(folder, "results/report.html"))
        shot.save(images / "report.jpg", quality=85, subsampling=0)


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).with_name("images"))
