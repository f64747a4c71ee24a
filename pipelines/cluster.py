"""Ray: by default a private cluster that lives for one job and never leaves this machine."""

import logging
import os
import secrets
import signal
import socket
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from unittest import mock

import psutil

from .errors import RunError, UsageError

# Ray reads these on import, and its processes inherit them.
QUIET = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",  # under `uv run`, Ray would upload the working directory
    "RAY_ENABLE_AUTO_CONNECT": "0",  # a stray call must never start a cluster that is not private
    "RAY_DISABLE_IMPORT_WARNING": "1",
    "RAY_ACCEL_ENV_VAR_OVERRIDE_ON_ZERO": "0",
    "RAY_BACKEND_LOG_LEVEL": "fatal",
    "MLFLOW_DISABLE_TELEMETRY": "true",
}
# glibc would hand each batch's arrays back to the kernel and fault them in again, which takes a
# third of a network's time. It reads these only when a process starts.
KEEP_MEMORY = {
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
    "MALLOC_TOP_PAD_": str(64 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(512 << 20),
}
PRIVATE = KEEP_MEMORY | {
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # binds to loopback, on Linux too
    "RAY_AUTH_MODE": "token",  # or any local user could submit code
    "RAY_AUTH_TOKEN": secrets.token_hex(32),
    "GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo",
    # With no dashboard to show them, these records would only take time from the workers.
    "RAY_enable_metrics_collection": "0",
    "RAY_enable_timeline": "0",
    "RAY_event_stats": "0",
    "RAY_task_events_report_interval_ms": "0",
}


@contextmanager
def cluster(address: str | None = None, cpus: int | None = None) -> Iterator[None]:
    """Use the cluster that the caller has joined, the one at `address`, or else a private one.

    Import Ray only inside this block. `cpus` is for a private cluster; the default is all.
    """
    with ExitStack() as stack:
        if not ("ray" in sys.modules and sys.modules["ray"].is_initialized()):
            stack.enter_context(started(address or os.environ.get("RAY_ADDRESS") or "local", cpus))
        if not is_private():
            from .credentials import lending_credentials

            stack.enter_context(lending_credentials())
        yield


def is_private() -> bool:
    """Whether this process started the cluster, whose workers then share its disk and settings."""
    from ray._private import worker

    return worker.global_worker.node.is_head()  # pyright: ignore


@contextmanager
def started(address: str, cpus: int | None) -> Iterator[None]:
    private = address == "local"
    with ExitStack() as stack:
        stack.enter_context(mock.patch.dict(os.environ, QUIET | (PRIVATE if private else {})))
        on_terminate = signal.getsignal(signal.SIGTERM)
        with stderr_closed():
            stack.enter_context(embedded(cpus) if private else joined(address))
        if threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGTERM, on_terminate)  # Ray has put in its own
        silence_ray_data()
        # Ray prints each worker's or node's death on stdout, where it would break --json.
        notice = (lambda *_, **__: None) if private else print_on_stderr
        stack.enter_context(mock.patch("ray._private.worker.print_to_stdstream", notice))
        yield


def print_on_stderr(notice: dict[str, list[str]], **_: object) -> None:
    for line in notice["lines"]:
        print(f"Ray: {line}", file=sys.stderr)


@contextmanager
def joined(address: str) -> Iterator[None]:
    host, _, port = address.rpartition(":")
    if address != "auto" and ("://" in host or not port.isdecimal()):
        raise UsageError(
            f"The Ray address is {address}, but must be `auto` or the head's HOST:PORT, on one of "
            "the cluster's nodes. From elsewhere, use `ray job submit -- seasift ...`."
        )
    try:
        if host:  # Ray would try a wrong address for minutes
            socket.create_connection((host.strip("[]"), int(port)), timeout=10).close()
        import ray

        ray.init(address, logging_level=logging.CRITICAL, log_to_driver=False)
    except Exception as error:  # a refused token, another Ray version and more share no base
        raise RunError(f"Cannot join the Ray cluster at {address}: {error}") from error
    try:
        yield
    finally:
        ray.shutdown()


@contextmanager
def embedded(cpus: int | None) -> Iterator[None]:
    import ray
    from ray._private import node, ray_constants, worker

    with (
        tempfile.TemporaryDirectory(prefix="ray", ignore_cleanup_errors=True) as folder,
        mock.patch.object(ray_constants, "ENABLE_RAY_CLUSTER", False),
    ):
        # The API server asks cloud metadata addresses where it is, and no setting stops that.
        # The monitors only relay logs and scale nodes, and would slow the start.
        with mock.patch.multiple(
            node.Node,
            start_api_server=mock.DEFAULT,
            start_monitor=mock.DEFAULT,
            start_log_monitor=mock.DEFAULT,
        ):
            try:
                ray.init(
                    "local",
                    num_cpus=cpus,
                    include_dashboard=False,
                    logging_level=logging.CRITICAL,
                    log_to_driver=False,
                    _temp_dir=folder,
                )
            except Exception as error:  # Ray's time-out is a bare Exception
                raise RunError(
                    f"Ray did not start. If the machine is very busy, run again. Ray says: {error}"
                ) from error
        raylet = worker.global_worker.node.all_processes["raylet"][0].process  # pyright: ignore
        try:
            yield
        finally:
            # Workers and agents would outlive the raylet by half a minute. They are ended only
            # after the shutdown, since Ray exits a driver that finds its cluster gone.
            stragglers = descendants(raylet.pid)
            ray.shutdown()
            for process in stragglers:
                with suppress(psutil.NoSuchProcess):
                    process.kill()
            psutil.wait_procs(stragglers, timeout=0.2)


def descendants(pid: int) -> list[psutil.Process]:
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).children(recursive=True)
    return []


@contextmanager
def stderr_closed() -> Iterator[None]:
    """Ray's native code announces that it has been told to be quiet. Failures are exceptions."""
    saved = os.dup(2)
    try:
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)


def silence_ray_data() -> None:
    from ray.data import DataContext

    context = DataContext.get_current()
    context.enable_progress_bars = False
    context.print_on_execution_start = False
    for name in ("ray", "ray.data"):
        logging.getLogger(name).setLevel(logging.CRITICAL)
