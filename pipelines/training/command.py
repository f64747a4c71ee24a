"""`seasift train`."""

import hashlib
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace

from ...models.weights import Kind, Weights
from ..cluster import cluster
from ..errors import RunError, UsageError
from ..registry import Registry, check_spelling
from ..storage import Address, Location
from ..weights import fetch_weights, in_registry
from .checkpoint import Checkpoint, Epoch, best_of
from .curriculum import Curriculum
from .datasets import find_opinions, find_pairs
from .folder import Folder
from .options import TrainingOptions, check_recipe
from .tracking import Tracker

SAMPLES = 8

Say = Callable[[str], None]


@dataclass(frozen=True)
class Trained:
    weights: Weights
    """Those of the best epoch."""
    file: str
    history: list[Epoch]
    mlflow_run: str
    registered: str | None
    """`models:/NAME/VERSION`."""

    def __str__(self) -> str:
        best, first = best_of(self.history), self.history[0]
        lines = [f"Saved epoch {best.number} as {self.file}."]
        if best.validation:
            start = f", from {listed(first.validation)} at the start" if first.number == 0 else ""
            lines.append(f"On validation: {listed(best.validation)}{start}.")
        if first.number == 0 and best.merit < first.merit:
            lines.append(
                "Warning: no epoch did as well on validation as the starting weights. Keep using "
                "those, or train on more examples."
            )
        if self.registered:
            lines.append(f"Registered as {self.registered}.")
        return "\n".join(lines)


def say_on_stderr(line: str) -> None:
    print(line, file=sys.stderr, flush=True)


def train(
    kind: Kind, data: Address, options: TrainingOptions | None = None, say: Say = say_on_stderr
) -> Trained:
    """Train a network on a folder of pairs or, for the scorer, a table of scores.

    The same call resumes a run that was stopped. `say` is told of the progress.
    """
    options = options or TrainingOptions()
    examples = find_opinions(data) if kind == "scorer" else find_pairs(data)
    curriculum = Curriculum.of(examples, options.validation_share)
    check_call(kind, options)
    # These bring torch, for which a mistake in the call should not have to wait.
    from .fitting import Fitting
    from .plan import Plan
    from .samples import sample_sheet

    plan = Plan.of(kind, options)
    if options.out is not None:
        Folder(Location.of(options.out), kind).check(plan.settings())
    objective = plan.objective()
    registry = Registry()
    if options.register is not None:
        registry.check_name(options.register, kind)
    say(f"{plan}\n{curriculum}")

    with cluster(options.address):
        from . import workers

        scale = workers.scaling(options)
        dataset, fingerprint = workers.decode(curriculum, plan.recipe.data.size)
        fitting = Fitting(plan, objective, curriculum, fingerprint)
        settings = fitting.settings()
        digest = hashlib.sha256(repr(settings).encode()).hexdigest()[:8]
        folder = Folder(Location.of(options.out or f"trained/{kind}-{digest}"), kind)
        for name in folder.check(settings):
            say(f"This run began before the setting {name} existed. It is now {settings[name]}.")
        resumed, run = folder.resume()
        tracker = Tracker(registry, settings, plan.recipe.name, run)
        epochs = plan.recipe.schedule.epochs
        with marked_if_failed(tracker):
            folder.claim(settings, tracker.run)
            if resumed:
                say(f"Resuming {folder.location} after epoch {resumed.epochs} of {epochs}.")
            checkpoints = workers.fit(replace(fitting, resumed=resumed), dataset, scale)
            last = keep(checkpoints, folder, tracker, epochs, say)

    weights = Weights.open(last.best, kind)
    try:
        tracker.log(last.history)
        tracker.finish(weights, sample_sheet(weights, curriculum.examples[-SAMPLES:]))
        version = options.register and registry.register(options.register, tracker.run, weights).uri
    except RunError as error:
        raise RunError(
            f"The weights are saved as {folder.weights}. The same command will record them in "
            f"MLflow without training again. {error}"
        ) from error
    return Trained(weights, str(folder.weights), last.history, tracker.run, version)


def check_call(kind: Kind, options: TrainingOptions) -> None:
    """All that can be refused without torch or MLflow."""
    check_recipe(kind, options.recipe)
    if options.register is not None:
        check_spelling(options.register)
    if options.decomposer is not None and kind != "scorer":
        raise UsageError(f"The {kind} has no decomposer in it. Drop --decomposer.")
    models: list[tuple[Address | None, Kind]] = [
        (options.start_from, kind),
        (options.decomposer, "decomposer"),
    ]
    for model, its_kind in models:
        if model is not None and not in_registry(model):
            fetch_weights(model, its_kind)
    if options.out is not None:
        Folder(Location.of(options.out), kind).check({"kind": kind, "seed": options.seed})


def keep(
    checkpoints: Iterator[Checkpoint], folder: Folder, tracker: Tracker, epochs: int, say: Say
) -> Checkpoint:
    """Save, announce and track each of one or more checkpoints. Returns the last."""
    for checkpoint in checkpoints:
        folder.save(checkpoint)
        epoch = checkpoint.history[-1]
        figures = listed({"loss": epoch.training["loss"]} | epoch.validation)
        speed = epoch.training["images_per_second"]
        say(f"Epoch {epoch.number} of {epochs}: {figures} ({speed:,.1f} images a second)")
        try:
            tracker.log(checkpoint.history)
        except RunError as error:
            say(f"Training goes on, and its curves will be sent later. {error}")
    return checkpoint  # pyright: ignore[reportPossiblyUnboundVariable]


@contextmanager
def marked_if_failed(tracker: Tracker) -> Iterator[None]:
    try:
        yield
    except BaseException:
        with suppress(RunError):
            tracker.fail()
        raise


def listed(figures: dict[str, float]) -> str:
    return ", ".join(f"{name} {value:.4g}" for name, value in figures.items())
