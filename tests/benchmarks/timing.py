"""Time a command from outside, start-up apart, and watch the memory of all its processes."""

import itertools
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

sys.path.append(str(Path(__file__).parents[1]))  # the tests' own parts

from command import SEASIFT

CORES = psutil.cpu_count() or 1
FEW = 4 * CORES
"""Frames in the run that is taken as start-up. Enough to start every worker."""


@dataclass
class Timing:
    seconds: float
    peak_gib: float
    """Of all its processes together, with shared pages counted once."""
    largest_gib: float
    """Of its largest process."""


def timed(command, **options):
    with tempfile.TemporaryFile("w+") as log:
        started, peak, largest = time.perf_counter(), 0, 0
        process = psutil.Popen(list(map(str, command)), stdout=log, stderr=log, **options)
        for tick in itertools.count():
            if process.poll() is not None:
                break
            if tick % 200 == 50:  # reading PSS is not free
                with suppress(psutil.Error):
                    family = [process, *process.children(recursive=True)]
                    memory = [member.memory_full_info() for member in family]
                    peak = max(peak, sum(one.pss for one in memory))
                    largest = max(largest, *(one.rss for one in memory))
            time.sleep(0.02)
        seconds = time.perf_counter() - started
        if process.returncode:
            log.seek(0)
            raise subprocess.SubprocessError(f"{command} failed:\n{log.read()[-3000:]}")
    return Timing(seconds, peak / 2**30, largest / 2**30)


def copies(frames, count, folder):
    """A folder of `count` frames, going round `frames`. As links, so that the cache holds them."""
    folder.mkdir(parents=True)
    for number, frame in zip(range(count), itertools.cycle(frames)):
        name = folder / f"{number:06}{frame.suffix}"
        if number < len(frames):
            shutil.copyfile(frame, name)
        else:
            os.link(folder / f"{number % len(frames):06}{frame.suffix}", name)
    return folder


def seasift_run(*options):
    return lambda source, out: [SEASIFT, "run", source, "--out", out, *options]


def steady(command, few, many, count):
    """The rate once started, from the difference of two runs; the short run; and the long one."""
    timings = []
    for source in (few, many):
        os.sync()  # or this run would pay for writing out the last one's files
        with tempfile.TemporaryDirectory() as out:
            timings.append(timed(command(source, out)))
    short, long = timings
    return (count - FEW) / (long.seconds - short.seconds), short, long
