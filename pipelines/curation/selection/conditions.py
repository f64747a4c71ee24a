"""The rules that judge each frame on its own, as SQL."""

import re

import duckdb
import pyarrow as pa

from ...database import Database
from ...errors import UsageError
from ..calibration import Calibration
from .rules import LIMITED, Fate, Rules


def conditions(rules: Rules, calibration: Calibration | None) -> dict[Fate, str]:
    """What a frame must meet, in order. An altitude or depth that is not known passes."""
    needs = {Fate.UNREADABLE: "status = 'ok'"}
    if rules.verdicts:
        needs[Fate.VERDICT] = f"verdict IN ({', '.join(map(repr, rules.verdicts))})"
    elif not calibration:
        needs[Fate.VERDICT] = "verdict != 'reject'"
    if calibration:
        needs[Fate.CALIBRATION] = calibration.keeps_sql()
    for column in LIMITED:
        sides = zip((">=", "<="), rules.limits(column), strict=True)
        if tests := [f"{column} {sign} {limit:.17e}" for sign, limit in sides if limit is not None]:
            needs[Fate[column.upper()]] = f"coalesce({' AND '.join(tests)}, true)"
    if rules.where is not None:
        needs[Fate.WHERE] = f"({rules.where}\n)"  # it may end in a comment
    return needs


def words(sql: str) -> set[str]:
    """All that could be the name of a column."""
    return {*re.findall(r"\w+", sql.lower()), *re.findall(r'"([^"]+)"', sql.lower())}


def seal(db: Database) -> None:
    """From here on no SQL can touch a file, the network or a setting."""
    db.execute("SET preserve_insertion_order = true")  # a frame's rowid is its place in the survey
    # DuckDB takes a stream for one row, and would hold all of it in memory as a join's small side.
    db.execute("SET disabled_optimizers = 'join_order,build_side_probe_side'")
    db.execute("SET enable_external_access = false")
    db.execute("SET lock_configuration = true")


def check_where(db: Database, where: str, schema: pa.Schema) -> None:
    """One expression, true or false, of one frame's columns."""
    db.register("one_frame", schema.empty_table())
    try:
        duckdb.SQLExpression(where)
        if len(db.extract_statements(query := f"SELECT ({where}\n) FROM one_frame")) != 1:
            raise duckdb.ParserException("it holds more than one expression")
        kind = str(db.sql(f"{query} WHERE ({where}\n) IS NULL").types[0])
    except duckdb.Error as error:
        raise UsageError(
            f"--where is not a condition on a frame: {first_line(error)}\nThe columns: "
            f"{', '.join(schema.names)}, and the logs' own. Text goes in single quotes."
        ) from error
    if kind != "BOOLEAN":
        raise UsageError(f'--where gives {kind}, not true or false. Write it like "depth > 20".')


def first_line(error: Exception) -> str:
    return str(error).partition("\n")[0]
