"""Everything that a user can say about a run."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, get_args

from .errors import UsageError

if TYPE_CHECKING:
    from .storage import Address

Write = Literal["all", "kept", "none"]
ImageFormat = Literal["jpeg", "png"]
Device = Literal["auto", "cpu", "cuda"]


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Each field is an option of `seasift run`."""

    enhance: bool = True
    write: Write = "all"
    image_format: ImageFormat = "jpeg"
    enhancer: Address | None = None
    scorer: Address | None = None

    include: Sequence[str] = ()
    exclude: Sequence[str] = ()
    interval: float = 1.0
    """Seconds between the frames taken from a video."""
    bit_depth: int | None = None
    mask: Address | None = None
    dive_pattern: str | None = None
    thresholds: Mapping[str, float] = field(default_factory=dict)

    sample: int | None = None
    moved: bool = False
    retry_errors: bool = False

    device: Device = "auto"
    workers: int | None = None
    address: str | None = None
    frame_timeout: float = 300
    """Seconds after which a worker is taken to hang on its frame."""
    wait: float = 120
    """Seconds for which a cluster may be without a node for the workers."""

    max_error_rate: float | None = None
    """The share of unreadable frames above which a finished run fails."""
    experiment: str | None = None
    """In MLflow, for the run's totals."""

    def __post_init__(self) -> None:
        for name, choices in {
            "write": Write,
            "image_format": ImageFormat,
            "device": Device,
        }.items():
            if getattr(self, name) not in get_args(choices):
                self.refuse(name, f"one of {', '.join(get_args(choices))}")
        for name, least in {
            "interval": 0.001,
            "sample": 1,
            "workers": 1,
            "frame_timeout": 1,
            "wait": 0,
        }.items():
            if (value := getattr(self, name)) is not None and not least <= value < 1e9:
                self.refuse(name, f"{least} or more")
        for name in ("include", "exclude"):
            if isinstance(getattr(self, name), str):
                self.refuse(name, "a list of patterns")
        if self.bit_depth is not None and not 8 <= self.bit_depth <= 16:
            self.refuse("bit_depth", "from 8 to 16")
        if self.max_error_rate is not None and not 0 <= self.max_error_rate < 1:
            self.refuse("max_error_rate", "from 0 to below 1")
        if self.experiment == "":
            self.refuse("experiment", "a name")
        if not self.enhance and self.enhancer is not None:
            self.refuse("enhancer", "left out with --no-enhance")
        try:
            re.compile(self.dive_pattern or "")
        except re.error as error:
            self.refuse("dive_pattern", f"a regular expression ({error})")

    def refuse(self, name: str, wanted: str) -> None:
        option = f"--{name.replace('_', '-')}"
        raise UsageError(f"{option} is {getattr(self, name)!r}, but must be {wanted}.")

    @property
    def images(self) -> Write:
        """Which frames get an enhanced image."""
        return self.write if self.enhance else "none"
