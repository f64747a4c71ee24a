"""How far a run has come."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Progress:
    frames: int = 0
    total_frames: int | None = None
    """Unknown where there are archives or videos."""
    share: float = 0
    """Of the bytes to read, from 0 to 1."""
    seconds: float = 0
    """Since the first worker was ready."""

    @property
    def rate(self) -> float:
        return self.frames / max(self.seconds, 1e-3)

    @property
    def seconds_left(self) -> float:
        return self.seconds * (1 - self.share) / max(self.share, 1e-6)
