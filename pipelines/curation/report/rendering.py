"""From the table to the page."""

import base64
import hashlib
import shlex
from collections.abc import Sequence
from datetime import UTC, datetime
from importlib.metadata import version
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from ....models.faults import VERDICTS
from ...database import Database
from ...errors import UsageError
from ...results.manifest import Manifest
from ...results.totals import COUNTED, add_up
from ..calibration import Calibration
from ..calibration.sample import FEWEST_MARKS
from ..originals import NEEDED
from . import figures
from .gallery import KEPT, Gallery
from .pictures import Darkroom

SHOWN = ["dive", "error", "taken_at", "latitude", "longitude", "quality", "quality_raw"]
COLUMNS = [*NEEDED, *COUNTED, *SHOWN, "width", "height"]
SCRIPTS = ["page.js", "cut.js", "dives.js", "marking.js"]


def render(
    db: Database, manifest: Manifest, darkroom: Darkroom, notes: Sequence[str] = ()
) -> bytes:
    """`db` holds the table `frames`, with `COLUMNS`. `notes` say where its positions are from."""
    out, gallery = darkroom.out, Gallery.of(db, darkroom)
    dives, dive_count = figures.dives(db)
    try:
        calibration, calibration_problem = Calibration.read(out), None
    except UsageError as error:
        calibration, calibration_problem = None, str(error)

    pages = environment()
    script = "\n".join(pages.get_template(name).render() for name in SCRIPTS)
    page = pages.get_template("report.html").render(
        manifest=manifest,
        out=shlex.quote(str(out)),
        version=version("seasift"),
        written=datetime.now(UTC),
        totals=add_up(db.table("frames").select(*COUNTED).to_arrow_reader()),
        faults=figures.verdicts_by_fault(db),
        causes=figures.causes(db),
        dives=dives,
        dive_count=dive_count,
        navigation_notes=notes,
        gallery=gallery,
        calibration=calibration,
        calibration_problem=calibration_problem,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        data={
            "survey": hashlib.sha256(manifest.source.encode()).hexdigest()[:16],
            "histogram": figures.histogram(db),
            "dives": [dive.steps for dive in dives],
            "ladder": gallery.ladder,
            "offered": [{"key": shot.key, "picture": shot.picture} for shot in gallery.offered],
            "pictures": gallery.pictures,
        },
    )
    return page.encode()


def environment() -> Environment:
    pages = Environment(
        loader=PackageLoader(__package__ or "", "page"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.policies["json.dumps_kwargs"] = {"default": vars, "separators": (",", ":")}
    pages.filters["number"] = "{:,}".format
    constants: dict[str, Any] = {"VERDICTS": VERDICTS, "KEPT": KEPT, "FEWEST_MARKS": FEWEST_MARKS}
    pages.globals.update(constants)
    return pages
