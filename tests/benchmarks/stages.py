"""The CPU time that each stage spends on a frame, in one worker: python stages.py DATA"""

import os
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack
from pathlib import Path
from unittest import mock

from timing import copies

from in_process import results_of  # isort: skip
from throughput import INPUTS

from seasift.models import Enhancer, Scorer
from seasift.models.enhancer.correction import Correction
from seasift.pipelines.cluster import KEEP_MEMORY
from seasift.pipelines.processing import analysis
from seasift.pipelines.processing.worker import Worker

STAGES = {
    "read and hash": [(Worker, "fetch"), (analysis.hashlib, "sha256")],
    "decode": [(analysis, "decode")],
    "working copies": [(analysis, "halve"), (analysis, "working_copy")],
    "faults": [(analysis, "measure")],
    "sketch": [(analysis, "sketch")],
    "enhancer": [(Enhancer, "estimate")],
    "two scores": [(Scorer, "assess")],
    "full-size pass": [(Correction, "apply")],
    "encode": [(analysis, "encode")],
    "write": [(Worker, "store")],
}


def costs(frames, count):
    spent = Counter()

    def timed(stage, function):
        def call(*arguments, **options):
            started = time.thread_time()
            result = function(*arguments, **options)
            spent[stage] += 1000 * (time.thread_time() - started) / count
            return result

        return call

    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        stack.enter_context(mock.patch("seasift.pipelines.processing.driver.report_on_run"))
        for stage, places in STAGES.items():
            for owner, name in places:
                stack.enter_context(
                    mock.patch.object(owner, name, timed(stage, getattr(owner, name)))
                )
        results_of(copies(frames, count, Path(folder, "in")), Path(folder, "out"))
    return {stage: spent[stage] for stage in STAGES} | {"all": spent.total()}


if __name__ == "__main__":
    if not KEEP_MEMORY.items() <= os.environ.items():
        os.execve(sys.executable, [sys.executable, *sys.argv], os.environ | KEEP_MEMORY)
    for (title, pattern), count in zip(INPUTS.items(), (300, 40), strict=True):
        print(title)
        for stage, cost in costs(sorted(Path(sys.argv[1]).glob(pattern)), count).items():
            print(f"  {stage:16}{cost:6.1f} ms")
