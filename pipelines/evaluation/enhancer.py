"""Judge an enhancer by whatever the data allows: references if it has them, or else its frames."""

from collections.abc import Sequence

from ..errors import UsageError
from ..storage import Address, Location
from ..training.datasets import is_folder
from .pairs import PairsEvaluation, evaluate_pairs
from .subject import Subject
from .survey import SurveyEvaluation, choose_frames, evaluate_survey


def evaluate_enhancer(
    data: Address,
    *,
    model: Address | None = None,
    device: str = "cpu",
    folds: int | None = None,
    recipe: str | None = None,
    epochs: int | None = None,
    seed: int = 0,
    labels: Address | None = None,
    habitat: str | None = None,
    dives: Sequence[str] = (),
) -> PairsEvaluation | SurveyEvaluation:
    """`data` holds `input/` and `reference/`, or else survey frames.

    Pairs may be cut into `folds`, and with a `recipe` each is judged by weights trained on the
    others. `labels`, `habitat` and `dives` choose among survey frames.
    """
    folder = Location.of(data)
    subject = Subject("enhancer", model, device, recipe, epochs, seed)
    if recipe and folds is None:
        raise UsageError("--recipe trains anew for each fold. Add --folds: the paper uses 5.")
    if is_folder(folder / "input") or is_folder(folder / "reference"):
        if labels or habitat or dives:
            raise UsageError(
                f"{folder} holds pairs, and --labels, --habitat and --dive choose among survey "
                "frames. Leave them out."
            )
        return evaluate_pairs(data, subject, folds)
    if folds is not None:
        raise UsageError(f"--folds needs pairs, and {folder} has no input/ and reference/.")
    return evaluate_survey(choose_frames(folder, labels, habitat, dives), subject)
