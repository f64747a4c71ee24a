import os
import shutil
import uuid
from pathlib import Path

import pytest
from hypothesis import settings
from s3_server import S3Server

os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
os.environ["RAY_worker_niceness"] = "0"  # noqa: SIM112 (or workers starve on a busy machine)
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of real survey frames and format samples."""
    if "SEASIFT_DATA" not in os.environ:
        pytest.skip("needs real frames: set SEASIFT_DATA")
    return Path(os.environ["SEASIFT_DATA"]).resolve()


@pytest.fixture(scope="session")
def s3_server():
    if not shutil.which("weed"):
        pytest.skip("needs an S3 server: put SeaweedFS's `weed` on PATH")
    with S3Server() as server:
        yield server


@pytest.fixture
def s3(s3_server, monkeypatch):
    """The URL of a new bucket, with the environment set for this process and its children."""
    for name, value in s3_server.environment.items():
        monkeypatch.setenv(name, value)
    name = f"test-{uuid.uuid4().hex[:8]}"
    s3_server.fs.mkdir(name)
    return f"s3://{name}"
