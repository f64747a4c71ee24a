"""The two ends of a calibration, on rows in memory."""

import duckdb

from seasift.pipelines.curation.calibration.sample import offer, stratify


def offered(rows):
    with duckdb.connect() as db:
        db.register("frames", rows)
        stratify(db)
        return offer(db)


def kept_by(calibration, rows):
    with duckdb.connect() as db:
        db.register("frames", rows)
        return db.sql(f"SELECT {calibration.keeps_sql()} AS kept FROM frames").fetchnumpy()["kept"]
