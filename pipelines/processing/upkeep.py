"""Changes to published rows that need no frame to be read again."""

import pyarrow as pa
import pyarrow.compute as pc

from ..results.containers import read_records, write_records
from ..results.journal import Journal
from ..results.labels import Labels
from ..results.publishing import amend
from ..results.schema import SCHEMA


def relabel(journal: Journal, labels: Labels) -> None:
    amend(journal, lambda rows: pa.Table.from_pylist(list(map(labels, rows.to_pylist())), SCHEMA))


def mark_presence(journal: Journal, changes: pa.Table) -> None:
    def marked(rows: pa.Table) -> pa.Table:
        return updated(
            rows, "present", changes["present"], pc.index_in(rows["file"], changes["file"])
        )

    amend(journal, marked, changes["file"])


def follow_move(journal: Journal, moves: pa.Table) -> None:
    """Copying gives files new times and ETags. Take those as the rows' own."""

    def versions(rows: pa.Table) -> pa.ChunkedArray:
        return pc.binary_join_element_wise(rows["file"], rows["fingerprint"], "/")

    def moved(rows: pa.Table) -> pa.Table:
        return updated(rows, "fingerprint", moves["moved"], pc.index_in(versions(rows), old))

    old = versions(moves)
    write_records(journal, moved(read_records(journal.out)))
    amend(journal, moved, moves["file"])


def updated(
    rows: pa.Table, column: str, values: pa.ChunkedArray, which: pa.ChunkedArray
) -> pa.Table:
    """`which` gives each row's place in `values`, or null to leave it as it is."""
    merged = pc.coalesce(values.take(which), rows[column])
    return rows.set_column(rows.schema.get_field_index(column), column, merged)
