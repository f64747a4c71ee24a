"""DuckDB, for joins that need not fit in memory."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

import duckdb

Database = duckdb.DuckDBPyConnection


@contextmanager
def database() -> Iterator[Database]:
    """A private database that spills to the temporary folder and downloads nothing."""
    with tempfile.TemporaryDirectory(prefix="seasift") as folder:
        config = {
            "temp_directory": folder,
            "memory_limit": "900MB",
            "threads": 2,  # each needs its own share of that memory
            "preserve_insertion_order": False,
            "autoinstall_known_extensions": False,
        }
        with duckdb.connect(config=config) as connection:
            connection.execute("SET enable_progress_bar = false")
            yield connection
