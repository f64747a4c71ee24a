"""`seasift evaluate`"""

from typing import Annotated, Literal

import typer
from typer import Option

app = typer.Typer(help="Measure a model on your own data.", no_args_is_help=True)

Model = Annotated[
    str | None,
    Option(help="A path, URL or models:/NAME@ALIAS.", show_default="the packaged weights"),
]
Device = Annotated[Literal["cpu", "cuda"], Option(help="Where the networks run.")]
Recipe = Annotated[
    str | None, Option(help="Train from scratch by this recipe for each fold or split.")
]
Epochs = Annotated[int | None, Option(help="With --recipe.", show_default="the recipe's")]
Seed = Annotated[int, Option(help="Decides the splits, and any training.")]
Json = Annotated[bool, Option("--json", help="Print JSON instead of tables.")]


@app.command()
def enhancer(
    data: Annotated[
        str, Option(help="A folder with input/ and reference/, or a folder of survey frames.")
    ],
    model: Model = None,
    folds: Annotated[int | None, Option(help="Pairs: also give figures by fold.")] = None,
    recipe: Recipe = None,
    epochs: Epochs = None,
    seed: Seed = 0,
    labels: Annotated[
        str | None, Option(help="Frames: only those in this table's `file` column.")
    ] = None,
    habitat: Annotated[
        str | None, Option(help="Frames: only those with this `habitat` in --labels.")
    ] = None,
    dive: Annotated[
        list[str] | None, Option(help="Frames: only those in this subfolder. Repeatable.")
    ] = None,
    device: Device = "cpu",
    as_json: Json = False,
) -> None:
    """PSNR, SSIM, UIQM and UCIQE on pairs; evenness, cast and detail on survey frames."""
    from ..pipelines.evaluation.display import show
    from ..pipelines.evaluation.enhancer import evaluate_enhancer

    result = evaluate_enhancer(
        data,
        model=model,
        device=device,
        folds=folds,
        recipe=recipe,
        epochs=epochs,
        seed=seed,
        labels=labels,
        habitat=habitat,
        dives=dive or (),
    )
    show(result, as_json)


@app.command()
def scorer(
    data: Annotated[
        str, Option(help="A table of `file` and `mos`, or a folder that holds it as labels.csv.")
    ],
    model: Model = None,
    split: Annotated[str | None, Option(help="Only the rows with this `split`.")] = None,
    repeats: Annotated[
        int | None, Option(help="Also give figures over this many 80/20 splits by `scene`.")
    ] = None,
    recipe: Recipe = None,
    epochs: Epochs = None,
    decomposer: Annotated[
        str | None,
        Option(help="With --recipe: the Decom-Net to freeze.", show_default="the packaged one"),
    ] = None,
    seed: Seed = 0,
    degradations: Annotated[
        bool, Option(help="Check that blur, noise, haze and the like lower the score.")
    ] = True,
    plot: Annotated[
        str | None, Option(help="Draw prediction against opinion in this .png, .svg or .pdf.")
    ] = None,
    device: Device = "cpu",
    as_json: Json = False,
) -> None:
    """Agreement with people's opinions, beside that of UIQM and UCIQE."""
    from ..pipelines.evaluation.display import show
    from ..pipelines.evaluation.scorer import evaluate_scorer

    result = evaluate_scorer(
        data,
        model=model,
        device=device,
        split=split,
        repeats=repeats,
        recipe=recipe,
        epochs=epochs,
        decomposer=decomposer,
        seed=seed,
        degradations=degradations,
        plot=plot,
    )
    show(result, as_json)


@app.command()
def verdicts(
    data: Annotated[str, Option(help="A table of `file`, `usable` and optionally `reason`.")],
    images: Annotated[
        str | None,
        Option(help="Where the table's paths start.", show_default="beside the table"),
    ] = None,
    simulate: Annotated[
        bool, Option("--simulate", help="Also judge the usable frames with simulated faults.")
    ] = False,
    seed: Annotated[int, Option(help="Decides the simulated faults.")] = 0,
    as_json: Json = False,
) -> None:
    """How many unusable frames the verdicts catch, and how many usable ones they lose."""
    from ..pipelines.evaluation.display import show
    from ..pipelines.evaluation.verdicts import evaluate_verdicts

    show(evaluate_verdicts(data, images, simulate=simulate, seed=seed), as_json)
