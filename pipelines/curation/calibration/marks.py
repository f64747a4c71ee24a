"""The user's marks: read from their tables, and joined to the frames."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import pyarrow as pa

from ... import tables
from ...database import Database
from ...errors import UsageError
from ...storage import Location

MOST_MARKS = 20_000
MOST_UNKNOWN = 0.1
"""With a larger share of keys that are not in the table, the marks are for another survey."""

# Tables lose outer spaces, and the report writes `./` before what a spreadsheet would compute.
PLAIN = r"regexp_replace(replace({}, '\', '/'), '^(\./)?[\s\pZ]*|[\s\pZ]+$', '', 'g')"


@dataclass(frozen=True)
class Mark:
    name: str
    keep: bool
    place: str


def read_marks(file: Location) -> list[Mark]:
    """Columns `key` and `mark`, as the report saves, or `file` and `usable`, as for `evaluate`."""
    table = tables.read_table(file, (), ("key", "mark", "file", "usable"))
    filled = {name for name in table.column_names if table[name].null_count < len(table)}
    name = "key" if "key" in filled else "file"
    answer = "mark" if "mark" in filled else "usable"
    if not {name, answer} <= filled:
        raise UsageError(
            f"{file} holds no marks. It needs the columns key and mark (keep or reject), as the "
            "report saves them, or file and usable (true or false)."
        )
    table = table.filter(table[answer].is_valid())
    if len(table) > MOST_MARKS:
        raise UsageError(f"{file} has over {MOST_MARKS:,} marks. Give a random sample of them.")
    keeps = words(table) if answer == "mark" else tables.booleans(table, answer)
    return [
        Mark(text, keeps[row], tables.place(table, row))
        for row, text in enumerate(tables.texts(table, name))
    ]


def words(table: pa.Table) -> list[bool]:
    cells = tables.texts(table, "mark")
    for row, cell in enumerate(cells):
        if cell.lower() not in ("keep", "reject"):
            raise UsageError(
                f"{tables.place(table, row)}: mark is {cell!r}. Write keep or reject, or nothing."
            )
    return [cell.lower() == "keep" for cell in cells]


def by_key(db: Database, marks: Sequence[Mark]) -> tuple[dict[str, bool], list[Mark]]:
    """Whether to keep each marked key of `frames`, and the marks that name no frame."""
    db.register("named", pa.table({"name": sorted({mark.name for mark in marks})}))
    query = f"SELECT name, key FROM named JOIN frames ON {PLAIN.format('name')} = "
    fitting: dict[str, list[str]] = defaultdict(list)
    for name, key in db.execute(query + PLAIN.format("key")).fetchall():
        fitting[name].append(key)

    found: dict[str, Mark] = {}
    unknown = []
    for mark in marks:
        keys = fitting[mark.name]
        keys = [key for key in keys if mark.name in (key, f"./{key}")] or keys
        if len(keys) > 1:
            raise UsageError(f"{mark.place} could mean {keys[0]!r} or {keys[1]!r}. Remove the row.")
        if not keys:
            unknown.append(mark)
        elif (first := found.setdefault(keys[0], mark)).keep != mark.keep:
            raise UsageError(
                f"{keys[0]} is marked one way in {first.place} and the other in {mark.place}. "
                "Remove one of them."
            )
    if len(unknown) > MOST_UNKNOWN * len(marks):
        raise UsageError(
            f"{len(unknown):,} of {len(marks):,} marks name no frame of these results, such as "
            f"{unknown[0].name!r} ({unknown[0].place}). Keys are whole paths below the source."
        )
    return {key: mark.keep for key, mark in found.items()}, unknown
