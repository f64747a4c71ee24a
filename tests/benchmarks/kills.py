"""The fault test at length, half on disk and half on S3: python kills.py [KILLS]"""

import os
import random
import sys
import tempfile

import timing  # noqa: F401

from chaos import CULPRITS, assert_as_if_undisturbed, messy_survey, run_through  # isort: skip
from s3_server import S3Server

from seasift.pipelines import Location


def main(kills=100):
    with tempfile.TemporaryDirectory() as folder, S3Server() as server:
        os.environ |= server.environment
        server.fs.mkdir("kills")
        for seed, root in enumerate([Location.of(folder), Location.of("s3://kills")]):
            blows = ["driver"] * (kills // 10) + ["actor"] * (kills // 2 - kills // 10)
            blows += [] if root.is_local else ["server"] * 2
            random.Random(seed).shuffle(blows)
            source = messy_survey(root / "survey", 14 * kills, CULPRITS)
            dealt = run_through(blows, source, root / "out", server, seed)
            assert_as_if_undisturbed(
                source, root / "out", Location.of(folder) / f"calm-{seed}", CULPRITS
            )
            print(f"{root}: the same rows and images after {dict(dealt)}", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
