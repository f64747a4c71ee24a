"""seasift calibrate"""

import json
from dataclasses import asdict
from typing import Annotated

from typer import Argument, Option

from .. import pipelines
from ..pipelines.errors import UsageError
from . import options
from .screen import say


def calibrate(
    out: Annotated[str, Argument(help="The --out of a run.")],
    labels: Annotated[
        list[str] | None, Argument(help="The marks saved from the report. One file or several.")
    ] = None,
    caution: Annotated[
        float,
        Option(metavar="N", help="Losing a wanted frame is as bad as keeping N unwanted ones."),
    ] = 3,
    forget: Annotated[bool, Option("--forget", help="Remove the calibration.")] = False,
    as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
    out_endpoint: options.OutEndpoint = None,
    out_profile: options.OutProfile = None,
) -> None:
    """Learn from your marks which frames you would keep. `select` then applies it."""
    if forget == bool(labels):
        raise UsageError("Name the marks that the report saved, or pass --forget, but not both.")
    results = options.located(out, out_endpoint, out_profile)
    if not labels:
        pipelines.forget_calibration(results)
        say(f"{results} has no calibration now: the verdicts decide.")
        return
    found = pipelines.calibrate(results, *labels, caution=caution)
    if as_json:
        print(json.dumps(asdict(found), indent=2))
        return
    say(f"Fitted to {found.keep_marks:,} frames marked keep and {found.reject_marks:,} reject.")
    say(f"Cross-validated, the calibration {found.cost}.")
    say(f"Going by the verdicts alone {found.verdict_cost}.")
    for note in found.notes:
        say(note)
    say(f"`seasift select {results}` now applies it.")
