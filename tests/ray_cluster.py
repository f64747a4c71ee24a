"""A real Ray cluster of several nodes, on loopback, that tries no connection beyond it."""

import os
import secrets
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import psutil
from command import is_alive, wait_until
from s3_server import free_ports

RAY = str(Path(sys.executable).with_name("ray"))

# The setting that keeps Ray on loopback also makes `ray start` refuse a second node.
START = """
from ray._private import ray_constants, services
from ray.scripts import scripts
ray_constants.ENABLE_RAY_CLUSTER = True
services.get_node_ip_address = lambda address=None: "127.0.0.1"
scripts.main()
"""


class RayCluster:
    """The head has no CPU for work. Only it and clients get `credentials`."""

    def __init__(self, credentials):
        self.credentials, self.nodes = credentials, {}

    def __enter__(self):
        self.temporary = tempfile.TemporaryDirectory(prefix="rc", ignore_cleanup_errors=True)
        self.folder = Path(self.temporary.name)
        # Without this file, the head asks cloud metadata addresses where it is.
        (self.folder / "ray_bootstrap_config.yaml").write_text("{}")
        port, dashboard, client = free_ports(3)
        self.address, self.dashboard = f"127.0.0.1:{port}", f"http://127.0.0.1:{dashboard}"
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(("AWS_", "RAY_"))}
        self.bare = inherited | {
            "HOME": str(self.folder),
            "XDG_DATA_HOME": str(self.folder),
            "PATH": os.pathsep.join([str(Path(RAY).parent), os.environ["PATH"]]),
            "AWS_EC2_METADATA_DISABLED": "true",
            "GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo",
            "RAY_TMPDIR": str(self.folder),
            "RAY_AUTH_MODE": "token",
            "RAY_AUTH_TOKEN": secrets.token_hex(32),
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
            "RAY_health_check_period_ms": "1000",
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_USAGE_STATS_REPORT_URL": "nowhere",  # or it reports that they are off
        }
        self.environment = self.bare | self.credentials
        head = ["--head", f"--port={port}", f"--dashboard-port={dashboard}", "--no-monitor"]
        head += ["--num-cpus=0", "--num-gpus=0", f"--ray-client-server-port={client}"]
        try:
            self.start("head", head, self.environment)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        for name in reversed(list(self.nodes)):
            self.remove(name)
        self.temporary.cleanup()

    def add(self, name, gpus=0, path=None, stop=1):
        """A node of one core, which notes its work as witness/sitecustomize.py says."""
        folders = [path, Path(__file__).with_name("witness"), self.bare.get("PYTHONPATH")]
        environment = self.bare | {
            "PYTHONPATH": os.pathsep.join(map(str, filter(None, folders))),
            "WITNESS": str(self.folder / f"{name}.frames"),
            "WITNESS_STOP": str(stop),
        }
        options = [f"--address={self.address}", "--num-cpus=1", f"--num-gpus={gpus}"]
        self.start(name, options, environment)

    def start(self, name, options, environment):
        (agent,) = free_ports(1)
        command = [sys.executable, "-u", "-c", START, "start", "--block", *options]
        command += [f"--object-store-memory={100 << 20}", f"--dashboard-agent-listen-port={agent}"]
        command += ["--min-worker-port=0", "--max-worker-port=0"]
        log = self.folder / f"{name}.log"
        with log.open("w") as stream:
            self.nodes[name] = node = psutil.Popen(
                command, env=environment, cwd=self.folder, stdout=stream, stderr=stream
            )
        wait_until(lambda: "Ray runtime started" in log.read_text() or node.poll() is not None)
        assert node.poll() is None, log.read_text()

    def remove(self, name):
        """As if the machine had lost power."""
        node = self.nodes.pop(name)
        family = [node, *node.children(recursive=True)] if is_alive(node) else []
        for process in family:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        node.wait()

    def frames_on(self, name):
        """For each frame that the node took up, the GPUs that its worker was given."""
        file = self.folder / f"{name}.frames"
        return file.read_text().splitlines() if file.exists() else []

    def ray(self, command, *arguments):
        """Start `ray job submit`, say."""
        call = [RAY, *command.split(), f"--address={self.dashboard}", *map(str, arguments)]
        return subprocess.Popen(
            call, env=self.environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )
