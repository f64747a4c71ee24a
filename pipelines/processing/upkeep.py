"""Changes to published rows that need no frame to be read again, a table file at a time."""

from collections.abc import Iterable

import pyarrow as pa
import pyarrow.compute as pc

from ..results.containers import read_records, write_records
from ..results.journal import Journal
from ..results.labels import Labels
from ..results.layout import RELABELLING
from ..results.manifest import Manifest
from ..results.publishing import write
from ..results.schema import MEASURES, SCHEMA
from ..results.table import Table

LABELLED_BY = ["key", "file", "status", "faults", *MEASURES]
Changes = Iterable[tuple[int, pa.Table]]
"""For each table file concerned, its number and the changes to its rows."""


def relabel(journal: Journal, earlier: Manifest | None, manifest: Manifest) -> None:
    """Bring the rows to the labels of `manifest`, and then store it.

    A mark stands meanwhile, so that a table left half done is mended whatever labels come next.
    """
    if earlier and earlier.labels != manifest.labels:
        journal.write(RELABELLING, b"")
    if (journal.out / RELABELLING).exists():
        table = Table(journal.out)
        for number in table.numbers():
            write(journal, number, labelled(table.read(number), manifest.labels))
    manifest.write(journal)
    journal.delete([RELABELLING])


def labelled(rows: pa.Table, labels: Labels) -> pa.Table:
    new = [labels(row) for row in rows.select(LABELLED_BY).to_pylist()]
    for name in ("dive", "verdict", "faults"):
        column = pa.array([row[name] for row in new], SCHEMA.field(name).type)
        rows = rows.set_column(SCHEMA.get_field_index(name), name, column)
    return rows


def mark_presence(journal: Journal, changes: Changes) -> None:
    for number, files in changes:
        rows = Table(journal.out).read(number)
        which = pc.index_in(rows["file"], files["file"])
        write(journal, number, updated(rows, "present", files["present"], which))


def follow_move(journal: Journal, changes: Changes) -> None:
    """Copying gives files new times and ETags. Take those as the rows' own."""
    records = read_records(journal.out)
    for number, moves in changes:
        if not (followed := moved(records, moves)).equals(records):
            write_records(journal, records := followed)
        write(journal, number, moved(Table(journal.out).read(number), moves))


def moved(rows: pa.Table, moves: pa.Table) -> pa.Table:
    ours, theirs = (
        pc.binary_join_element_wise(table["file"], table["fingerprint"], "/")
        for table in (rows, moves)
    )
    return updated(rows, "fingerprint", moves["moved"], pc.index_in(ours, theirs))


def updated(
    rows: pa.Table, column: str, values: pa.ChunkedArray, which: pa.ChunkedArray
) -> pa.Table:
    """`which` gives each row's place in `values`, or null to leave it as it is."""
    merged = pc.coalesce(values.take(which), rows[column])
    return rows.set_column(rows.schema.get_field_index(column), column, merged)
