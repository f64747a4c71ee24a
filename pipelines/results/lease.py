"""One run at a time in OUT.

Each claim is a file, numbered one above the last: the run's generation. The highest holds. Its
holder rewrites it every second, so a dead one is known by its silence and no clocks are compared.
"""

from __future__ import annotations

import json
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from typing import Any

from ..errors import RunError
from ..storage import Location
from .layout import LEASES

RENEWAL = 1.0
EXPIRY = 6.0
TRUSTED = 2.0
"""For how long a writer relies on one check. A takeover waits as long before it writes."""
FREE = b"free"


@dataclass
class Lease:
    out: Location
    generation: int
    news: dict[str, Any] = field(default_factory=dict)
    """Goes out with each renewal, for `seasift status`."""
    checked_at: float | None = field(default=None, init=False)

    def check(self) -> None:
        """Raise RunError unless this run may still write. Actors can outlive their driver."""
        now = time.monotonic()
        if self.checked_at is None or now - self.checked_at > TRUSTED:
            if newest(self.out) != self.generation:
                raise RunError(f"Another run has taken over {self.out}, or it has been removed.")
            self.checked_at = now

    def renew(self) -> None:
        self.check()
        claim_file(self.out, self.generation).write(beat(self.news))


@contextmanager
def leased(out: Location) -> Iterator[Lease]:
    lease = Lease(out, claim(out))
    stop = threading.Event()

    def keep_renewing() -> None:
        while not stop.wait(RENEWAL):
            # Whatever is wrong, the next check or write will say so.
            with suppress(OSError, RunError):
                lease.renew()

    threading.Thread(target=keep_renewing, daemon=True).start()
    try:
        yield lease
    finally:
        stop.set()
        with suppress(OSError, RunError):
            hasty = replace(out, patience=0)
            if newest(hasty) == lease.generation:
                claim_file(hasty, lease.generation + 1).create(FREE)


def claim(out: Location) -> int:
    previous, news, freed = watch(out)
    generation = previous + 1
    if (
        news is not None
        or not claim_file(out, generation).create(beat({}))
        or newest(out) != generation
    ):
        raise RunError(
            f"Another run is writing to {out}. Wait for it (`seasift status` shows its progress), "
            "or choose another --out."
        )
    for name in (out / LEASES).files():
        if name.isdigit() and int(name) < generation:
            (out / LEASES / name).delete()
    if not freed:
        time.sleep(TRUSTED)
    return generation


def watch(out: Location) -> tuple[int, dict[str, Any] | None, bool]:
    """The last generation, its news if it is alive, and whether it ended in good order."""
    while generation := newest(out):
        with suppress(FileNotFoundError):  # a newer claim has just cleared this one away
            file = claim_file(out, generation)
            first, deadline = file.read(), time.monotonic() + EXPIRY
            while newest(out) == generation:
                if (latest := file.read()) == FREE:
                    return generation, None, True
                if latest not in (first, b""):
                    return generation, json.loads(latest)["news"], False
                if time.monotonic() > deadline:
                    return generation, None, False
                time.sleep(RENEWAL / 4)
    return 0, None, True


def newest(out: Location) -> int:
    return max((int(name) for name in (out / LEASES).files() if name.isdigit()), default=0)


def claim_file(out: Location, generation: int) -> Location:
    return out / LEASES / f"{generation:08}"


def beat(news: dict[str, Any]) -> bytes:
    return json.dumps({"beat": uuid.uuid4().hex, "news": news}).encode()
