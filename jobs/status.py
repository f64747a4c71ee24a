"""seasift status"""

import json
from dataclasses import asdict
from typing import Annotated

from typer import Argument, Option

from .. import pipelines
from . import options
from .screen import progress_line, say, show_totals


def status(
    out: Annotated[str, Argument(help="The --out of a run.")],
    as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
    out_endpoint: options.OutEndpoint = None,
    out_profile: options.OutProfile = None,
) -> None:
    """Show how far a run has come, also while it is running."""
    found = pipelines.status(options.located(out, out_endpoint, out_profile))
    if as_json:
        print(json.dumps(asdict(found), indent=2))
        return
    headlines = {
        "running": f"Running: {progress_line(found.progress) if found.progress else 'planning'}.",
        "finished": f"Finished at {found.finished_at}.",
        "unfinished": "Not finished: stopped, or only a sample. Run again to go on.",
    }
    say(f"{headlines[found.state]}\n  Source    {found.source}")
    show_totals(found.totals, found.skipped)
