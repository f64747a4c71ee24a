"""How frames and rows move. Each command is one function here."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .errors import RunError, SeasiftError, UsageError

if TYPE_CHECKING:
    from .curation.calibration.command import calibrate as calibrate
    from .curation.calibration.command import forget_calibration as forget_calibration
    from .curation.exports.options import Export as Export
    from .curation.navigation.options import Navigation as Navigation
    from .curation.report.command import report as report
    from .curation.selection.command import select as select
    from .curation.selection.rules import Rules as Rules
    from .demonstration import demo as demo
    from .evaluation.comparison import compare as compare
    from .evaluation.enhancer import evaluate_enhancer as evaluate_enhancer
    from .evaluation.scorer import evaluate_scorer as evaluate_scorer
    from .evaluation.verdicts import evaluate_verdicts as evaluate_verdicts
    from .processing.run import run as run
    from .registry import Registry as Registry
    from .results.standing import status as status
    from .settings import Settings as Settings
    from .storage import Location as Location
    from .training.command import train as train
    from .training.options import TrainingOptions as TrainingOptions

_MODULES = {
    "Export": ".curation.exports.options",
    "Location": ".storage",
    "Navigation": ".curation.navigation.options",
    "Registry": ".registry",
    "Rules": ".curation.selection.rules",
    "Settings": ".settings",
    "TrainingOptions": ".training.options",
    "calibrate": ".curation.calibration.command",
    "demo": ".demonstration",
    "forget_calibration": ".curation.calibration.command",
    "compare": ".evaluation.comparison",
    "evaluate_enhancer": ".evaluation.enhancer",
    "evaluate_scorer": ".evaluation.scorer",
    "evaluate_verdicts": ".evaluation.verdicts",
    "report": ".curation.report.command",
    "run": ".processing.run",
    "select": ".curation.selection.command",
    "status": ".results.standing",
    "train": ".training.command",
}

__all__ = ["RunError", "SeasiftError", "UsageError"]


def __getattr__(name: str) -> Any:
    # Each command brings seconds of imports that the others, and --help, must not pay for.
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULES[name], __name__), name)
