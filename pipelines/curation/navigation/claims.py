"""Which logged names to believe.

The results may hold a sample, or one dive of a cruise. A name that only one of their frames bears
may then still be another frame's, and only the logs can show that.
"""

from collections import defaultdict
from collections.abc import Sequence

from .log import Log
from .names import Names
from .options import Navigation
from .times import NO_TIME

MINUTE, DAY = 60 * 10**6, 86_400 * 10**6
"""Rows within a minute are of one moment. No time zone puts a frame a day from its row."""

Claim = tuple[Log, int]


def believed(
    logs: Sequence[Log], folders: Sequence[str], names: Names, options: Navigation
) -> list[dict[str, int]]:
    """For each log, the row of each key that it names. The log's notes tell of the other names."""
    claims: dict[str, list[Claim]] = defaultdict(list)
    for log, folder in zip(logs, folders, strict=True):
        named, doubtful = names.match(log.names, folder)
        offset = 0 if log.on_camera_clock else options.clock_offset * 1e6
        untimely = 0
        for key, rows in named.items():
            clock = names.clocks[key]
            timely = [
                (log, row)
                for row in rows
                if NO_TIME in (clock, log.times[row]) or abs(clock + offset - log.times[row]) < DAY
            ]
            claims[key] += timely
            untimely += not timely
        if doubtful:
            log.notes.append(
                f"{doubtful:,} file names could mean several frames, and were not used. Put the "
                "folder in the names, or the log in the frames' folder."
            )
        if untimely:
            log.notes.append(
                f"{untimely:,} file names are logged over a day from when those frames were taken, "
                "and were not used. If the camera's clock was wrong, pass --column time="
            )
    return settled(claims, logs)


def settled(claims: dict[str, list[Claim]], logs: Sequence[Log]) -> list[dict[str, int]]:
    rows: dict[Log, dict[str, int]] = {log: {} for log in logs}
    disputed: dict[Log, set[str]] = defaultdict(set)
    for key, rivals in claims.items():
        at_odds = len(rivals) > 1 and disagree(rivals)
        for log, row in rivals:
            if at_odds:
                disputed[log].add(key)
            else:
                rows[log].setdefault(key, row)
    for log, keys in disputed.items():
        log.notes.append(
            f"{len(keys):,} file names are logged more than once with different values, and were "
            "not used. Put the folder in the names, or each dive's log in its frames' folder."
        )
    return list(rows.values())


def disagree(rivals: list[Claim]) -> bool:
    times = [log.times[row] for log, row in rivals]
    if min(times) != NO_TIME and max(times) - min(times) < MINUTE:
        return False
    readings = defaultdict(set)
    for log, row in rivals:
        for name, column in log.values.items():
            readings[name].add(column[row].as_py())
    return any(len(values - {None}) > 1 for values in readings.values())
