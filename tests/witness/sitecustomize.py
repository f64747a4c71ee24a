"""On PYTHONPATH, this notes each JPEG that a worker takes up, in the file that WITNESS names.

While a file `hold` lies beside that one, a worker stops at the frame that WITNESS_STOP numbers.
"""

import hashlib
import os
import time
from pathlib import Path

sha256, notes, taken = hashlib.sha256, Path(os.environ["WITNESS"]), 0
stop = int(os.environ["WITNESS_STOP"])


def witnessed(content=b"", **options):
    global taken
    if isinstance(content, bytes) and content.startswith(b"\xff\xd8"):
        taken += 1
        with notes.open("a") as file:
            print(os.environ.get("CUDA_VISIBLE_DEVICES", ""), file=file)
        while taken >= stop and notes.with_name("hold").exists():
            time.sleep(0.1)
    return sha256(content, **options)


hashlib.sha256 = witnessed
