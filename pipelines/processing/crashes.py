"""Find the frame that crashes or hangs a worker, so that it alone is lost.

Ray hands a dead worker's units to its replacement, which goes through them one frame at a time and
notes the frame in hand. A frame that is in hand at several deaths running becomes an error row.
"""

import faulthandler
import json
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from ..images import UnreadableError
from ..results.journal import Journal
from ..results.layout import IN_HAND

STRIKES = 3
"""With fewer, machines that die at random would now and then convict a good frame."""


class Notebook:
    """Kept in OUT, since the replacement may be on another machine."""

    def __init__(self, journal: Journal, unit: int) -> None:
        self.journal = journal
        self.name = f"{IN_HAND}/{journal.lease.generation}-{unit}.json"
        self.strikes: Counter[str] = Counter()
        self.in_hand: str | None = None
        with suppress(FileNotFoundError):
            self.strikes.update(json.loads((journal.out / self.name).read()))

    def take_up(self, key: str) -> UnreadableError | None:
        """Note a strike that stands only if the worker dies now. Gives the error of a culprit."""
        if self.in_hand is not None:
            del self.strikes[self.in_hand]
        self.in_hand = key if self.strikes[key] < STRIKES else None
        if self.in_hand is None:
            return UnreadableError("reading it crashed or hung the worker, each time it was tried")
        self.journal.write(self.name, json.dumps(self.strikes + Counter([key])).encode())
        return None


class Deadline:
    """Turns a hang into a crash. The timer runs outside Python, so no library can block it."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds

    def restart(self) -> None:
        faulthandler.dump_traceback_later(self.seconds, file=2, exit=True)

    def stop(self) -> None:
        faulthandler.cancel_dump_traceback_later()

    @contextmanager
    def paused(self) -> Iterator[None]:
        self.stop()
        try:
            yield
        finally:
            self.restart()
