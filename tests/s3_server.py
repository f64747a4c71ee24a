"""SeaweedFS on loopback: a real S3 server that tests can stop and start."""

import json
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import s3fs

ADMIN = ["Admin", "Read", "Write", "List", "Tagging"]
USERS = {"admin": ADMIN, "reader": ["Read", "List"], "lister": ["List"]}
"""Each signs in with its name as the key, and `<name>-secret`."""
PUBLIC = "public"
"""The bucket that anyone may read."""


def free_ports(count):
    with ExitStack() as stack:
        sockets = [
            stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)
        ]
        return [listener.getsockname()[1] for listener in sockets]


class S3Server:
    def __enter__(self):
        self.folder = tempfile.TemporaryDirectory(prefix="s3")
        identities = [
            {
                "name": name,
                "credentials": [{"accessKey": name, "secretKey": f"{name}-secret"}],
                "actions": actions,
            }
            for name, actions in USERS.items()
        ]
        identities.append({"name": "anonymous", "actions": [f"Read:{PUBLIC}", f"List:{PUBLIC}"]})
        Path(self.folder.name, "s3.json").write_text(json.dumps({"identities": identities}))
        names = [f"{p}.port{g}" for p in ("s3", "master", "volume", "filer") for g in ("", ".grpc")]
        self.ports = dict(zip(names, free_ports(len(names)), strict=True))
        self.url = f"http://127.0.0.1:{self.ports['s3.port']}"
        self.environment = {
            "AWS_ENDPOINT_URL": self.url,
            "AWS_ACCESS_KEY_ID": "admin",
            "AWS_SECRET_ACCESS_KEY": "admin-secret",
            "AWS_DEFAULT_REGION": "us-east-1",
        }
        self.fs = s3fs.S3FileSystem(
            key="admin", secret="admin-secret", endpoint_url=self.url, use_listings_cache=False
        )
        self.start()
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        self.folder.cleanup()

    def start(self):
        folder = self.folder.name
        options = self.ports | {
            "dir": folder,
            "ip": "127.0.0.1",
            "ip.bind": "127.0.0.1",
            "master.telemetry": "false",
            "master.peers": "none",
            "master.volumeSizeLimitMB": 256,
            "volume.max": 1000,
            "volume.preStopSeconds": 0,
            "s3.port.iceberg": 0,
            "s3.config": f"{folder}/s3.json",
            "s3.localSocket": f"{folder}/s3.sock",
            "filer.localSocket": f"{folder}/filer.sock",
        }
        command = [
            "weed",
            "server",
            "-s3",
            *(f"-{name}={value}" for name, value in options.items()),
        ]
        self.process = subprocess.Popen(
            command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        deadline = time.monotonic() + 90
        while True:
            try:
                self.fs.makedirs(PUBLIC, exist_ok=True)
                self.fs.pipe_file(f"{PUBLIC}/ready", b"ready")
                return
            except Exception:
                if self.process.poll() is not None or time.monotonic() > deadline:
                    raise
                time.sleep(0.2)

    def restart(self):
        self.process.kill()
        self.process.wait()
        self.start()
