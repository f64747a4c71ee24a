"""`seasift status`: how far OUT has come. It only reads, so it is safe beside a run."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import pyarrow as pa
import pyarrow.compute as pc

from ..storage import Address, Location, stopping_on_storage_errors
from .journal import committed_parts
from .lease import watch
from .manifest import Manifest
from .progress import Progress
from .table import Table, projection
from .totals import COUNTED, Totals, add_up


@dataclass(frozen=True)
class Status:
    source: str
    state: Literal["running", "finished", "unfinished"]
    finished_at: str | None
    totals: Totals
    """Rows that are committed but not yet published count too."""
    skipped: dict[str, int]
    progress: Progress | None
    """Of the run under way, once its workers have reported."""


def status(out: Address) -> Status:
    out = Location.of(out)
    with stopping_on_storage_errors(f"read {out}"):
        Manifest.of(out)
        _, news, _ = watch(out)
        manifest = Manifest.of(out)
        totals = manifest.totals if manifest.finished_at else add_up(current_rows(out))
    state = "running" if news is not None else "finished" if manifest.finished_at else "unfinished"
    progress = Progress(**news) if news else None
    return Status(manifest.source, state, manifest.finished_at, totals, manifest.skipped, progress)


def current_rows(out: Location) -> Iterator[pa.Table | pa.RecordBatch]:
    """Each key once. The journal is read first, so a row published meanwhile is not missed."""
    columns = ["key", *COUNTED]
    parts = [rows for _, rows in committed_parts(out, projection(columns))]
    newest_first = pa.concat_tables([*reversed(parts), projection(columns).empty_table()])
    keys = pc.unique(newest_first["key"])
    yield newest_first.take(pc.index_in(keys, newest_first["key"]))
    for batch in Table(out).scan(columns):
        yield batch.filter(pc.invert(pc.is_in(batch["key"], keys)))
