"""The real command, as a user starts it."""

import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

SEASIFT = str(Path(sys.executable).with_name("seasift"))


def seasift(*arguments, **options):
    command = [SEASIFT, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=600, **options)


def start(*arguments, **options):
    command = [SEASIFT, *map(str, arguments)]
    # A shell's background jobs inherit a deaf ear for Ctrl-C.
    options["preexec_fn"] = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    return psutil.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options
    )


def actors_of(driver):
    actors = []
    with suppress(psutil.Error):
        for process in driver.children(recursive=True):
            with suppress(psutil.Error):
                actors += [process] if "MapWorker" in " ".join(process.cmdline()[:1]) else []
    return actors


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def wait_until(condition, seconds=240):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.1)
