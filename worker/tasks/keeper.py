"""The thread that keeps a lease while native code runs, and stops that code when it should."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from tilesweep.shared.errors import TilesweepError
from tilesweep.shared.ledger.working import Claim, Holder
from tilesweep.shared.work.chunks import PartChunk
from tilesweep.worker.budget import StopFlag, stop_flag
from tilesweep.worker.tasks.crew import Crew

# How often the ledger is asked whether a chunk is still wanted. A part of a search is asked
# about at every tick, since a sibling's solution makes it useless at any moment.
TICK_SECONDS = 0.02
CHECK_SECONDS = 0.25


@dataclass
class _Turn:
    claim: Claim
    interval: float
    checked: float = field(default_factory=time.monotonic)
    stop: StopFlag = field(default_factory=stop_flag)


class Keeper:
    def __init__(self, holder: Holder, crew: Crew) -> None:
        self._holder, self._crew = holder, crew
        self._turn: _Turn | None = None
        self._needed = threading.Event()
        threading.Thread(target=self._run, name="keeper", daemon=True).start()

    @contextmanager
    def keeping(self, claim: Claim) -> Iterator[StopFlag]:
        """Each turn has its own flag, so that late news of the last one stops nothing."""
        is_part = isinstance(claim.chunk, PartChunk)
        self._turn = turn = _Turn(claim, 0 if is_part else CHECK_SECONDS)
        self._needed.set()
        try:
            yield turn.stop
        finally:
            self._needed.clear()
            self._turn = None

    def _run(self) -> None:
        while self._needed.wait():
            time.sleep(TICK_SECONDS)
            if turn := self._turn:
                self._check(turn)

    def _check(self, turn: _Turn) -> None:
        if self._crew.flags.leaving:
            turn.stop[0] = 1
        if time.monotonic() - turn.checked >= turn.interval:
            # Through an outage the search goes on: its lease will be forgiven.
            with suppress(TilesweepError):
                if not self._holder.renew(turn.claim):
                    turn.stop[0] = 1
            turn.checked = time.monotonic()
