"""On PYTHONPATH, this makes marked files crash, hang or slow any worker that takes them up."""

import ctypes
import hashlib
import resource
import time

sha256 = hashlib.sha256


def sabotaged(content=b"", **options):
    mark = content[-6:] if isinstance(content, bytes) else b""
    if mark == b"POISON":
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        ctypes.string_at(0)
    time.sleep({b"..HANG": 1e6, b"..SLOW": 0.15}.get(mark, 0))
    return sha256(content, **options)


hashlib.sha256 = sabotaged
