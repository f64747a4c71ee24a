"""Run the real command while killing its processes, and compare with a run left in peace."""

import os
import random
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import cv2
import psutil
import pytest
from command import actors_of, is_alive, start, wait_until
from frames import fill, jpeg, tar_of, video_of, zip_of
from in_process import results_of, rows_of

from seasift.pipelines.images import decode
from seasift.pipelines.results.layout import JOURNAL

CULPRITS = {"poison": ("d1/poison.jpg", b"POISON"), "hang": ("packed.tgz/hang.jpg", b"..HANG")}


def sabotaging():
    paths = [str(Path(__file__).with_name("sabotage")), os.environ.get("PYTHONPATH")]
    return os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, paths))}


def slow_frames(count, first=0):
    return {f"{number:05}.jpg": jpeg(number) + b"..SLOW" for number in range(first, first + count)}


def messy_survey(source, frames, culprits):
    """About that many frames, in every kind of source."""
    marked = {key: jpeg() + mark for key, mark in map(CULPRITS.get, culprits)}
    inside = {key.partition("/")[2]: marked.pop(key) for key in list(marked) if ".tgz/" in key}
    files = {
        f"d{i % 3}/{name}": content
        for i, (name, content) in enumerate(slow_frames(frames // 2).items())
    }
    return fill(source, files | marked | {
        "plain.tar": tar_of(slow_frames(frames // 4, frames)),
        "packed.tgz": tar_of(slow_frames(3) | inside | slow_frames(3, 3), "gz"),
        "z.zip": zip_of(slow_frames(frames // 4, 2 * frames)),
        "v.mp4": video_of(100),
        "empty.jpg": b"",
    })  # fmt: skip


def run_through(blows, source, out, server=None, seed=0):
    """Deal each of "actor", "driver" and "server" once new work is committed. Gives their tally."""
    rng, dealt, strays = random.Random(seed), Counter(), []

    def begin():
        return start(
            "run", source, "--out", out, "--workers", 2, "--frame-timeout", 8, env=sabotaging()
        )

    def committed():
        return set((out / JOURNAL).files())

    driver = begin()
    try:
        for blow in blows:
            before = committed()
            wait_until(lambda: committed() - before or driver.poll() is not None)  # noqa: B023
            time.sleep(rng.uniform(0, 0.5))
            wait_until(lambda: actors_of(driver) or driver.poll() is not None)  # noqa: B023
            assert driver.poll() is None, f"ended after only {dealt}: {driver.communicate()}"
            if blow == "actor":
                with suppress(psutil.NoSuchProcess, IndexError):
                    rng.choice(actors_of(driver)).kill()
            elif blow == "server":
                server.restart()
            else:
                strays += driver.children(recursive=True)
                driver.kill()
                driver.wait()
                driver = begin()
            dealt[blow] += 1
        _, errors = driver.communicate(timeout=1800)
        assert driver.returncode == 0, errors
    finally:
        strays += [*driver.children(recursive=True), driver] if is_alive(driver) else []
        for process in filter(is_alive, strays):
            process.kill()
    return dealt


def assert_as_if_undisturbed(source, out, calm, culprits):
    """`calm` gets a run with no sabotage, so only the culprits' rows may differ."""
    results_of(source, calm)
    rows, expected = rows_of(out), rows_of(calm)
    assert rows.keys() == expected.keys()
    for key, _ in map(CULPRITS.get, culprits):
        assert "crashed or hung" in rows.pop(key)["error"]
        (calm / expected.pop(key)["enhanced"]).delete()
    for key, row in rows.items():
        for name in row.keys() - {"generation"}:
            wanted = expected[key][name]
            # The networks' last digits depend on the frames that share a batch.
            if name in ("quality", "quality_raw", "embedding") and wanted is not None:
                wanted = pytest.approx(wanted, abs=0.05 if name == "embedding" else 0.01)
            assert row[name] == wanted, (key, name)
    assert_same_images(out / "enhanced", calm / "enhanced")


def assert_same_images(folder, wanted):
    """Nearly always the same bytes, but another process may round a few pixels the other way."""
    assert folder.files() == wanted.files()
    for name in folder.files():
        first, second = (folder / name).read(), (wanted / name).read()
        assert first == second or cv2.PSNR(decode(first).pixels, decode(second).pixels) > 45, name
