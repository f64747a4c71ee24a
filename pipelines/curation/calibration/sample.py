"""Which frames are offered for marking, and so how many others each of them stands for."""

import hashlib

from ...database import Database

OFFERED, FEWEST_MARKS = 200, 40

LOT = "md5_number_upper(key)"
"""A frame's place in a random order that is the same on every machine and as the table grows."""


def stratify(db: Database) -> None:
    """Add the view `strata`: the readable rows of `frames`, each with its `stratum`.

    Mistakes gather among the faulted frames and the poorest of the rest, so these are set apart.
    """
    db.execute("""
        CREATE VIEW strata AS
        WITH readable AS NOT MATERIALIZED (SELECT * FROM frames WHERE present AND status = 'ok')
        SELECT *, CASE
            WHEN verdict != 'keep' THEN concat(verdict, ' ', faults[1])
            WHEN quality_raw < (
                SELECT quantile_cont(quality_raw, 0.2) FROM readable WHERE verdict = 'keep'
            ) THEN 'keep, lowest fifth'
            ELSE 'keep' END AS stratum
        FROM readable
    """)


def offer(db: Database) -> list[str]:
    """Keys drawn by lot from each stratum, in number as the square root of its size.

    They are shuffled, so that the order hints at nothing and a marker may stop at any point.
    """
    query = f"SELECT count(*), min_by(key, {LOT}, {OFFERED}) FROM strata GROUP BY stratum"
    claims = sorted(
        (turn / size**0.5, key)
        for size, keys in db.execute(query).fetchall()
        for turn, key in enumerate(keys)
    )
    keys = [key for _, key in claims[:OFFERED]]
    return sorted(keys, key=lambda key: hashlib.sha256(key.encode()).digest())
