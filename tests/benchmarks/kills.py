"""The fault test at length: python kills.py disk|s3 [KILLS]"""

import os
import random
import sys
import tempfile

import timing  # noqa: F401

from chaos import CULPRITS, assert_as_if_undisturbed, messy_survey, run_through  # isort: skip
from s3_server import S3Server

from seasift.pipelines import Location


def main(where, kills=50):
    with tempfile.TemporaryDirectory() as folder, S3Server() as server:
        os.environ |= server.environment
        server.fs.mkdir("kills")
        root = Location.of({"disk": folder, "s3": "s3://kills"}[where])
        blows = ["driver"] * (kills // 10) + ["actor"] * (kills - kills // 10)
        blows += [] if root.is_local else ["server"] * 2
        random.Random(0).shuffle(blows)
        source = messy_survey(root / "survey", 24 * kills, CULPRITS)
        dealt = run_through(blows, source, root / "out", server)
        assert_as_if_undisturbed(source, root / "out", Location.of(folder) / "calm", CULPRITS)
        print(f"{root}: the same rows and images after {dict(dealt)}")


if __name__ == "__main__":
    main(sys.argv[1], *map(int, sys.argv[2:]))
