import io

import browser
import pytest
from PIL import Image


@pytest.fixture(scope="package")
def chromium():
    pytest.importorskip("playwright", reason="needs Playwright: pip install playwright")
    if not browser.PROGRAM:
        pytest.skip("needs a browser: put `chromium` on PATH")
    with browser.chromium() as started:
        yield started


@pytest.fixture
def visit(chromium):
    """Opens the report in a folder. Afterwards, no page may have erred or asked for anything."""
    context, trouble = chromium.new_context(viewport={"width": 1280, "height": 900}), []
    context.set_default_timeout(60_000)

    def visit(out):
        page, url = context.new_page(), (out / "report.html").as_uri()
        own = (url, "data:", "blob:")
        page.on("request", lambda sent: sent.url.startswith(own) or trouble.append(sent.url))
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("console", lambda line: line.type == "error" and trouble.append(line.text))
        page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
        page.goto(url)
        return page

    yield visit
    context.close()
    assert not trouble


@pytest.fixture(scope="session")
def flat():
    """Makes a JPEG of one colour, by which a test can tell which picture is on show."""

    def flat(colour):
        file = io.BytesIO()
        Image.new("RGB", (96, 64), colour).save(file, "JPEG")
        return file.getvalue()

    return flat
