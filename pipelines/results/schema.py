"""The columns of the table. docs/output.md says what each means."""

import io
from dataclasses import fields
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from ...models.faults import Measures
from ..storage import Location

FORMAT = 1

Row = dict[str, Any]

MEASURES = [field.name for field in fields(Measures)]

SCHEMA = pa.schema(
    [
        ("key", pa.string()),
        ("present", pa.bool_()),
        ("dive", pa.string()),
        ("status", pa.string()),
        ("error", pa.string()),
        ("width", pa.int32()),
        ("height", pa.int32()),
        ("orientation", pa.int32()),
        ("bit_depth", pa.int32()),
        ("taken_at", pa.timestamp("us")),
        ("utc_offset", pa.string()),
        ("latitude", pa.float64()),
        ("longitude", pa.float64()),
        ("camera_serial", pa.string()),
        ("quality", pa.float64()),
        ("quality_raw", pa.float64()),
        ("verdict", pa.string()),
        ("faults", pa.list_(pa.string())),
        ("enhanced", pa.string()),
        *[(name, pa.float64()) for name in MEASURES],
        ("embedding", pa.list_(pa.float32())),
        ("sketch", pa.binary()),
        ("sha256", pa.string()),
        ("enhancer", pa.string()),
        ("scorer", pa.string()),
        ("file", pa.string()),
        ("fingerprint", pa.string()),
        ("generation", pa.int64()),
        ("retry", pa.bool_()),
    ],
    metadata={"seasift_format": str(FORMAT)},
)


def to_parquet(table: pa.Table) -> memoryview:
    sink = io.BytesIO()
    pq.write_table(table, sink, compression="zstd")
    return sink.getbuffer()


def from_parquet(file: Location, schema: pa.Schema) -> pa.Table:
    """For rows that can be made again: none if the file has gone, or a power cut has spoiled it."""
    try:
        content = pa.BufferReader(file.read())
        return pq.ParquetFile(content).read(schema.names, use_threads=False).cast(schema)
    except (FileNotFoundError, pa.ArrowInvalid):
        return schema.empty_table()
