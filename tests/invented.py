"""Results of any size, written directly, for what works from the table alone."""

import hashlib
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pyarrow as pa

from seasift.models.faults import FAULTS, Thresholds
from seasift.pipelines import Location
from seasift.pipelines.results.journal import Journal
from seasift.pipelines.results.labels import Labels
from seasift.pipelines.results.lease import leased
from seasift.pipelines.results.manifest import Input, Manifest, Method
from seasift.pipelines.results.publishing import append
from seasift.pipelines.results.schema import MEASURES, SCHEMA


def invented_rows(count, dives=4, seed=0, **columns):
    """Readable frames 5 s and 2 m apart: 80% keep, 10% review, 10% reject, unless `columns` say."""
    random, number = np.random.default_rng(seed), np.arange(count)
    dive = number * dives // count
    keys = columns.get("key") or [f"dive-{d:04}/frame_{n:07}.jpg" for n, d in enumerate(dive)]
    verdicts = columns.get(
        "verdict", random.choice(["keep", "review", "reject"], count, p=[0.8, 0.1, 0.1])
    )
    faults = random.choice(FAULTS, count).tolist()
    embeddings = pa.FixedSizeListArray.from_arrays(random.normal(size=32 * count), 32)
    usual = {
        "key": keys,
        "file": keys,
        "present": np.ones(count, bool),
        "dive": [f"dive-{d:04}" for d in dive],
        "status": ["ok"] * count,
        "taken_at": np.datetime64("2025-03-01", "us") + np.timedelta64(5, "s") * number,
        "latitude": -44 + 1.8e-5 * number,
        "longitude": 147 + 1e-4 * np.sin(number / 50),
        "quality": random.beta(3, 3, count),
        "quality_raw": random.beta(3, 3, count),
        "verdict": verdicts,
        "faults": [[] if v == "keep" else [f] for v, f in zip(verdicts, faults, strict=True)],
        **{name: random.random(count) for name in MEASURES},
        "embedding": embeddings,
        "sha256": [hashlib.sha256(key.encode()).hexdigest() for key in keys],
        "fingerprint": ["1000:0"] * count,
    } | columns
    arrays = [pa.array(usual.get(name, [None] * count)) for name in SCHEMA.names]
    return pa.table(arrays, SCHEMA.names).cast(SCHEMA)


def store(out, rows, source=None):
    """Publish `rows` as the results of a finished run."""
    manifest = Manifest(
        source=str(source or Path(out).with_name("survey")),
        settings=Method(enhance=True, image_format="jpeg", interval=1, bit_depth=None),
        inputs={
            "scorer": Input("5c0de5c0de00", "packaged"),
            "enhancer": Input("e" * 12, "packaged"),
        },
        labels=Labels("survey", thresholds=asdict(Thresholds())),
        finished_at="2025-03-02T00:00:00+00:00",
    )
    with leased(Location.of(out)) as lease:
        append(Journal(lease), [], rows)
        manifest.write(Journal(lease))
    return out
