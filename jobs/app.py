"""The `seasift` command."""

import io
import sys

import typer
from rich.console import Console

from ..pipelines.errors import SeasiftError
from . import calibrate, compare, demo, evaluate, models, report, run, select, status, train

app = typer.Typer(
    help="Enhance, score and sift the frames of underwater surveys.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (
    run.run,
    status.status,
    select.select,
    report.report,
    calibrate.calibrate,
    demo.demo,
    train.train,
    compare.compare,
):
    app.command()(command)
app.add_typer(evaluate.app, name="evaluate")
app.add_typer(models.app, name="models")


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # signs that the terminal lacks become `?`
    try:
        app()
    except SeasiftError as error:
        Console(stderr=True, soft_wrap=True).print(f"Error: {error}", style="red", markup=False)
        sys.exit(error.exit_status)
