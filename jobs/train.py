"""`seasift train`"""

from functools import partial
from typing import Annotated, Literal

from typer import Argument, Option

from .job_file import JobFile

MODEL = "A path, URL or models:/NAME@ALIAS."

How = partial(Option, rich_help_panel="How")
Where = partial(Option, rich_help_panel="Where")


def train(
    kind: Annotated[
        Literal["decomposer", "enhancer", "scorer"], Argument(help="The network to train.")
    ],
    data: Annotated[
        str,
        Option(
            help="A folder with input/ and reference/. For the scorer, a table of `file` and `mos`."
        ),
    ],
    job: JobFile = None,
    out: Annotated[
        str | None,
        Option(
            help="A folder for the checkpoint and the best weights. The same command resumes.",
            show_default="a folder in trained/",
        ),
    ] = None,
    register: Annotated[
        str | None, Option(help="Register the weights in MLflow by this name.", metavar="NAME")
    ] = None,
    recipe: Annotated[
        str,
        How(
            help="A packaged recipe's name, or a .toml file.",
            show_default="fine-tune, or default from scratch",
        ),
    ] = "default",
    epochs: Annotated[
        int | None, How(help="Passes over the data.", show_default="the recipe's")
    ] = None,
    seed: Annotated[int, How(help="Decides the start, the order and the variations.")] = 0,
    validation_share: Annotated[
        float | None,
        How(help="The share of scenes to hold out.", show_default="0.2, or 200 scenes at most"),
    ] = None,
    start_from: Annotated[
        str | None,
        How(help=f"The weights to fine-tune. {MODEL}", show_default="the packaged ones"),
    ] = None,
    from_scratch: Annotated[bool, How("--from-scratch", help="Start from random weights.")] = False,
    decomposer: Annotated[
        str | None, How(help=f"The Decom-Net to freeze inside the scorer. {MODEL}")
    ] = None,
    backbone: Annotated[
        str | None,
        How(help="The perceptual loss's VGG on the hub.", show_default="the recipe's"),
    ] = None,
    workers: Annotated[int, Where(help="Processes or GPUs that share each batch.")] = 1,
    device: Annotated[
        Literal["auto", "cpu", "cuda"], Where(help="`auto` takes GPUs if there are any.")
    ] = "auto",
    address: Annotated[
        str | None, Where(help="A Ray cluster to join.", show_default="a private one")
    ] = None,
    wait: Annotated[float, Where(help="For a cluster to provide nodes.", metavar="SECONDS")] = 120,
) -> None:
    """Fine-tune a network on your own data, or train one from scratch."""
    from ..pipelines.training.options import TrainingOptions

    options = TrainingOptions(
        recipe=recipe,
        epochs=epochs,
        seed=seed,
        validation_share=validation_share,
        start_from=start_from,
        from_scratch=from_scratch,
        decomposer=decomposer,
        backbone=backbone,
        workers=workers,
        device=device,
        address=address,
        wait=wait,
        out=out,
        register=register,
    )
    from ..pipelines.training import command

    print(command.train(kind, data, options))
