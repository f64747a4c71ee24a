import os
from pathlib import Path

import pytest
from hypothesis import settings

os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of real survey frames and format samples."""
    if "SEASIFT_DATA" not in os.environ:
        pytest.skip("needs real frames: set SEASIFT_DATA")
    return Path(os.environ["SEASIFT_DATA"]).resolve()
