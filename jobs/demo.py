"""seasift demo"""

from typing import Annotated

from typer import Argument

from .. import pipelines
from .screen import show_summary, watching_run


def demo(
    folder: Annotated[str, Argument(help="Gets survey/ and results/.")] = "seasift-demo",
) -> None:
    """Simulate a small strobe-lit survey, with good and ruined frames, and run on it."""
    with watching_run() as on_progress:
        summary = pipelines.demo(folder, on_progress)
    show_summary(summary)
