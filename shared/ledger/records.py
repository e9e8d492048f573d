"""What the ledger stores of a job beside its rows."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache

from tilesweep.shared.boards.sweeps import Sweep
from tilesweep.shared.errors import ServiceError, TilesweepError
from tilesweep.shared.options import SolveOptions
from tilesweep.shared.work.encoding import decode, encode
from tilesweep.shared.work.statistics import Statistics

RATE_WINDOW_SECONDS = 30


class UnreadableError(ServiceError):
    """A part of a job in Redis is damaged, or comes from a newer release."""


@contextmanager
def reading(what: str) -> Iterator[None]:
    """Around decoding, where bad bytes can raise nearly anything."""
    try:
        yield
    except Exception as error:
        cause = (
            str(error) if isinstance(error, TilesweepError) else f"It is damaged: {error!r:.100}."
        )
        raise UnreadableError(f"{what} cannot be read from Redis. {cause}") from None


@dataclass(frozen=True)
class JobSpec:
    options: SolveOptions
    name: str = ""
    stats_only: bool = False
    sweep: Sweep | None = None

    def encoded(self) -> bytes:
        options = self.options.model_dump(mode="json", exclude_defaults=True)
        name = self.name.encode(errors="replace").decode()  # A file's name need not be text.
        return encode([options, name, self.stats_only, self.sweep])

    @staticmethod
    @lru_cache(maxsize=256)
    def decoded(encoded: bytes) -> "JobSpec":
        options, name, stats_only, sweep = decode(encoded)
        return JobSpec(SolveOptions.checked(**options), name, stats_only, sweep)


@dataclass
class Tally:
    """A job's statistics so far, and how fast they have grown of late."""

    statistics: Statistics = field(default_factory=Statistics)
    marks: list[list[float]] = field(default_factory=list)  # Time and rows done, a second apart.

    def encoded(self) -> bytes:
        return encode([self.statistics, self.marks])

    @classmethod
    def decoded(cls, encoded: bytes | None) -> "Tally":
        return cls(*decode(encoded)) if encoded else cls()

    def add(self, commits: list[Statistics], now: float) -> None:
        statistics = self.statistics
        for commit in commits:
            statistics.add(commit)
        # `retry` takes rows out again, by negative counts.
        statistics.counts = {status: n for status, n in statistics.counts.items() if n}
        if commits and (not self.marks or now - self.marks[-1][0] >= 1):
            self.marks = [*self.marks[-RATE_WINDOW_SECONDS:], [now, statistics.done]]

    def recent_rate(self, now: float) -> float:
        """Rows a second, or 0 if it is too early to say."""
        if not self.marks or now <= self.marks[0][0]:
            return 0.0
        since, done_then = self.marks[0]
        return max(0.0, (self.statistics.done - done_then) / (now - since))
