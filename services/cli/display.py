"""Progress on standard error: bars at a terminal, and a line now and then in a log."""

import sys
import threading
import time
from collections import deque
from collections.abc import Iterable, Iterator
from datetime import timedelta
from typing import TYPE_CHECKING, Self, TypeVar

from tilesweep.services.watching import Watcher

if TYPE_CHECKING:
    from rich.progress import Progress, TaskID

_SECONDS_BEFORE_BARS = 1.0  # A quick run shows none, and never imports Rich.
_SECONDS_BETWEEN_LINES = 10.0
_SECONDS_IN_RATE = 60
_SOLVING = "Solving"

Item = TypeVar("Item")


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def note(message: str) -> None:
    say(f"Note: {message}")


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds < 60 else str(timedelta(seconds=round(seconds)))


class Display(Watcher):
    def __init__(self, quiet: bool = False) -> None:
        self._quiet = quiet
        self.total: int | None = None  # May be set ahead of the run's own count.
        self.has_bars = not quiet and sys.stderr.isatty()
        self._started = self._last_line = time.monotonic()
        self._counts: deque[tuple[float, int]] = deque(maxlen=_SECONDS_IN_RATE)
        self._lock = threading.Lock()
        self._bars: Progress | None = None
        self._tasks: dict[str, TaskID] = {}
        self._announced: set[str] = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.clear()

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._started

    def progress(self, done: int, total: int | None, remark: str = "") -> None:
        total = self.total = total or self.total
        details = [f"{done:,} of {total:,} boards" if total else f"{done:,} boards"]
        if rate := self._rate(done):
            details.append(f"{rate:,.0f} a second" if rate >= 10 else f"{rate:.2g} a second")
            if total:
                details.append(f"{timedelta(seconds=round((total - done) / rate))} left")
        details += filter(None, [remark])
        self._show(_SOLVING, done / total if total else None, ", ".join(details))

    def building(self, what: str, fraction: float) -> None:
        title = f"Building {what}"
        if not (self._quiet or self.has_bars or title in self._announced):
            self._announced.add(title)
            say(f"{title}; this is done only once")
        self._show(title, fraction, f"{fraction:.0%}")

    def clear(self) -> None:
        """Take the bars off the terminal, until there is more progress."""
        with self._lock:
            if self._bars is not None:
                self._bars.stop()
            self._bars, self._tasks = None, {}

    def cleared_for(self, items: Iterable[Item]) -> Iterator[Item]:
        """Items that are printed to the same terminal, each with the bars out of its way."""
        for item in items:
            self.clear()
            yield item

    def _rate(self, done: int) -> float:
        """Over the recent past, so that neither building nor a run of cache hits lingers in it."""
        now, counts = self.seconds, self._counts
        if done and (not counts or now - counts[-1][0] >= 1):
            counts.append((now, done))
        since, before = counts[0] if counts else (now, done)
        return max(0, done - before) / max(now - since, 0.1)

    def _show(self, title: str, fraction: float | None, details: str) -> None:
        with self._lock:
            if self._quiet or self.seconds < _SECONDS_BEFORE_BARS:
                return
            if self.has_bars:
                self._draw(title, fraction, details)
            elif time.monotonic() - self._last_line >= _SECONDS_BETWEEN_LINES:
                self._last_line = time.monotonic()
                say(f"{title}: {details}")

    def _draw(self, title: str, fraction: float | None, details: str) -> None:
        if self._bars is None:
            self._bars = _new_bars()
            self._bars.start()
        if title not in self._tasks:
            self._tasks[title] = self._bars.add_task(title, total=None, details=details)
        self._bars.update(
            self._tasks[title],
            total=None if fraction is None else 1,
            completed=fraction,
            details=details,
            visible=title == _SOLVING or fraction != 1,
        )


def _new_bars() -> "Progress":
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn

    return Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(bar_width=24),
        TextColumn("{task.fields[details]}", markup=False),
        console=Console(stderr=True),
        transient=True,
        refresh_per_second=5,
        redirect_stdout=False,
    )
