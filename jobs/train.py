"""`seasift train`"""

from typing import Annotated, Any, Literal

from typer import Argument, Option

MODEL = "A path, URL or models:/NAME@ALIAS."


def option(panel: str, help: str, **rest: Any) -> Any:
    return Option(help=help, rich_help_panel=panel, **rest)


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
    recipe: Annotated[str, option("How", "A packaged recipe's name, or a .toml file.")] = "default",
    epochs: Annotated[
        int | None, option("How", "Passes over the data.", show_default="the recipe's")
    ] = None,
    seed: Annotated[int, option("How", "Decides the start, the order and the variations.")] = 0,
    validation_share: Annotated[
        float | None,
        option(
            "How", "The share of scenes to hold out.", show_default="0.2, or 200 scenes at most"
        ),
    ] = None,
    start_from: Annotated[
        str | None,
        option("How", f"The weights to fine-tune. {MODEL}", show_default="the packaged ones"),
    ] = None,
    from_scratch: Annotated[
        bool,
        Option("--from-scratch", help="Start from random weights.", rich_help_panel="How"),
    ] = False,
    decomposer: Annotated[
        str | None, option("How", f"The Decom-Net to freeze inside the scorer. {MODEL}")
    ] = None,
    backbone: Annotated[
        str | None,
        option("How", "The perceptual loss's VGG on the hub.", show_default="the recipe's"),
    ] = None,
    workers: Annotated[int, option("Where", "Processes or GPUs that share each batch.")] = 1,
    device: Annotated[
        Literal["auto", "cpu", "cuda"], option("Where", "`auto` takes GPUs if there are any.")
    ] = "auto",
    address: Annotated[
        str | None, option("Where", "A Ray cluster to join.", show_default="a private one")
    ] = None,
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
        out=out,
        register=register,
    )
    from ..pipelines.training import command

    print(command.train(kind, data, options))
