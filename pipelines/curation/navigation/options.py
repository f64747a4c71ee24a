"""Everything that a user can say about navigation."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

from ...errors import UsageError
from .columns import USUAL_NAMES

if TYPE_CHECKING:
    from ...storage import Address

OFFSET = re.compile(r"(?:UTC|GMT)?([+-])(1[0-4]|0?\d)(?::?([0-5]\d))?", re.IGNORECASE)


@dataclass(frozen=True, kw_only=True)
class Navigation:
    files: Sequence[Address] = ()
    """CSV, Parquet, iFDO or GPX."""
    columns: Mapping[str, str] = field(default_factory=dict)
    """Our name for a field, and the logs' own. An empty name leaves the field out."""
    tolerance: float = 3
    """Seconds between a frame and the furthest row that it may take."""
    clock_offset: float = 0
    """Seconds to add to the camera's clock."""
    time_zone: str | None = None
    """Of the camera's clock. By default, what each frame states, or else UTC."""
    log_time_zone: str | None = None
    """Of logged times that state none. By default, UTC."""
    time_format: str | None = None
    """Of logged times, for `strptime`."""

    def __post_init__(self) -> None:
        if not isinstance(self.files, Sequence) or isinstance(self.files, str):
            raise UsageError(f"The navigation files must be a list, not {self.files!r}.")
        if unknown := self.columns.keys() - USUAL_NAMES.keys():
            raise UsageError(
                f"--column names {min(unknown)!r}. The fields: {', '.join(USUAL_NAMES)}."
            )
        if not 0 <= self.tolerance < 1e9:
            raise UsageError(f"--tolerance is {self.tolerance}, but must be 0 seconds or more.")
        if not abs(self.clock_offset) < 1e10:
            raise UsageError(f"--clock-offset is {self.clock_offset}, but must be in seconds.")
        for zone in filter(None, (self.time_zone, self.log_time_zone)):
            zone_name(zone)


def zone_name(text: str) -> str:
    """As Arrow spells it: `+10:00` or `Australia/Hobart`."""
    if offset := OFFSET.fullmatch(text):
        return f"{offset[1]}{int(offset[2]):02}:{offset[3] or '00'}"
    try:
        return ZoneInfo("UTC" if text.upper() in ("UTC", "Z") else text).key
    except (KeyError, ValueError, OSError):
        raise UsageError(
            f"{text!r} is not a time zone. Write it like +10:00 or Australia/Hobart."
        ) from None
