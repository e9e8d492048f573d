"""What is queued, running and finished in an embedded run: the ledger's counterpart in memory."""

import heapq
from bisect import bisect_right
from collections import deque
from dataclasses import dataclass, field, replace
from itertools import count

from tilesweep.shared.options import SolveOptions
from tilesweep.shared.work.answers import Answered
from tilesweep.shared.work.chunks import BoardChunk, Chunk, Outcome, PartChunk, Slice, SweepChunk
from tilesweep.shared.work.pages import Page
from tilesweep.shared.work.splitting import SplitSearch, advance
from tilesweep.worker.budget import StopFlag, stop_flag


@dataclass(eq=False)
class Turn:
    """A chunk that a thread is solving."""

    chunk: Chunk
    stop: StopFlag = field(default_factory=stop_flag)


@dataclass
class _OpenPage:
    page: Page
    waiting_rows: int


class Schedule:
    """Holds no lock: its callers do."""

    def __init__(self, options: SolveOptions, cores: int) -> None:
        self.options, self.cores = options, cores
        self.rows_admitted = self.rows_done = self.rows_held = 0
        self.running: set[Turn] = set()
        self.searches: dict[int, SplitSearch] = {}
        self._queue: list[tuple[int, int, Chunk]] = []
        self._arrivals = count()
        self._pages: deque[_OpenPage] = deque()

    @property
    def queued(self) -> int:
        return len(self._queue)

    def admit(self, page: Page, waiting_rows: int) -> None:
        answered = replace(page, unsolved=[], answered=list(page.answered))
        self._pages.append(_OpenPage(answered, waiting_rows))
        self.rows_admitted += page.size
        self.rows_held += page.size
        self.rows_done += page.size - waiting_rows
        for chunk in page.chunks():
            self._enqueue(chunk)

    def claim(self) -> Turn:
        """The earliest chunk, or a share of it if other cores would have nothing to do."""
        *_, chunk = heapq.heappop(self._queue)
        shares = self.cores - len(self.running) - self.queued
        if shares > 1 and isinstance(chunk, BoardChunk | SweepChunk):
            chunk, *others = chunk.cut(-(-len(chunk) // shares))
            for other in others:
                self._enqueue(other)
        turn = Turn(chunk)
        self.running.add(turn)
        return turn

    def commit(self, outcome: Outcome) -> None:
        if outcome.answered:
            self._file(outcome.answered)
        for chunk in outcome.rest:
            self._enqueue(chunk)
        if outcome.slice is not None:
            self._advance(outcome.slice)

    def release(self) -> Page | None:
        """The earliest page, once all its rows are answered."""
        if not self._pages or self._pages[0].waiting_rows:
            return None
        page = self._pages.popleft().page
        self.rows_held -= page.size
        return page

    def _enqueue(self, chunk: Chunk) -> None:
        heapq.heappush(self._queue, (chunk.first_row, next(self._arrivals), chunk))

    def _file(self, answered: Answered) -> None:
        after = bisect_right(self._pages, answered.rows[0], key=lambda held: held.page.first_row)
        held = self._pages[after - 1]
        held.page.answered.append(answered)
        held.waiting_rows -= len(answered)
        self.rows_done += len(answered)

    def _advance(self, turn: Slice) -> None:
        row = turn.part.first_row
        search, chunks = advance(self.searches.pop(row, None), turn, self.options, self.cores)
        if search is None:
            self._drop_parts(row)
        else:
            self.searches[row] = search
        for chunk in chunks:
            self._enqueue(chunk)

    def _drop_parts(self, row: int) -> None:
        def is_part(chunk: Chunk) -> bool:
            return isinstance(chunk, PartChunk) and chunk.first_row == row

        self._queue = sorted(entry for entry in self._queue if not is_part(entry[-1]))
        for turn in self.running:
            if is_part(turn.chunk):
                turn.stop[0] = 1
