"""`seasift compare`"""

from typing import Annotated, Literal

from typer import Argument, Option

from .evaluate import Device, Json, Model


def compare(
    folders: Annotated[
        list[str], Argument(help="One folder for each method, with pictures of the same names.")
    ],
    metric: Annotated[
        Literal["quality", "uiqm", "uciqe"],
        Option(help="What to rank by. quality is the scorer's."),
    ] = "quality",
    scorer: Model = None,
    sheet: Annotated[
        str | None, Option(help="Draw some scenes side by side in this .jpg, .png or .pdf.")
    ] = None,
    device: Device = "cpu",
    as_json: Json = False,
) -> None:
    """Rank enhancement methods on the same scenes, and test whether they differ."""
    from ..pipelines.evaluation import comparison
    from ..pipelines.evaluation.display import show

    result = comparison.compare(folders, metric=metric, scorer=scorer, device=device, sheet=sheet)
    show(result, as_json)
