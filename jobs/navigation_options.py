"""The options with which `select` and `report` join logs to frames."""

from typing import Annotated

from ..pipelines.curation.navigation.options import Navigation
from ..pipelines.errors import UsageError
from .options import IN_BUCKET, Access, located, option

LOGS = "Navigation"

Files = Annotated[
    list[str] | None,
    option(LOGS, "A CSV, iFDO or GPX log, or a pattern with *. Repeatable.", metavar="FILE"),
]
Columns = Annotated[
    list[str] | None, option(LOGS, "As in depth=Pres. Repeatable.", metavar="FIELD=NAME")
]
Tolerance = Annotated[float, option(LOGS, "Between a frame and its row.", metavar="SECONDS")]
ClockOffset = Annotated[float, option(LOGS, "To add to the camera's clock.", metavar="SECONDS")]
TimeZone = Annotated[
    str | None, option(LOGS, "The camera's: +10:00 or Australia/Hobart.", metavar="ZONE")
]
LogTimeZone = Annotated[str | None, option(LOGS, "The logs', if not UTC.", metavar="ZONE")]
TimeFormat = Annotated[
    str | None, option(LOGS, "The logs', as in '%d/%m/%Y %H:%M:%S'.", metavar="FORMAT")
]


def navigation_of(
    files: Files,
    columns: Columns,
    tolerance: Tolerance,
    clock_offset: ClockOffset,
    time_zone: TimeZone,
    log_time_zone: LogTimeZone,
    time_format: TimeFormat,
    access: Access,
) -> Navigation:
    """Logs in a bucket are reached as the source is."""
    return Navigation(
        files=[located(f, *access) if f.startswith(IN_BUCKET) else f for f in files or ()],
        columns=dict(map(field_and_name, columns or ())),
        tolerance=tolerance,
        clock_offset=clock_offset,
        time_zone=time_zone,
        log_time_zone=log_time_zone,
        time_format=time_format,
    )


def field_and_name(text: str) -> tuple[str, str]:
    field, equals, name = text.partition("=")
    if not equals:
        raise UsageError(f"--column is {text!r}, but must be FIELD=NAME, as in depth=Pres.")
    return field.strip().lower(), name
