"""Whether a job's rows can fit into Redis."""

from tilesweep.shared.boards.puzzle import Puzzle
from tilesweep.shared.boards.ranks import rank_width
from tilesweep.shared.errors import TooLargeError
from tilesweep.shared.ledger.records import JobSpec
from tilesweep.shared.ledger.stores import Stores
from tilesweep.shared.work.answers import RECORD
from tilesweep.shared.work.pages import Page

_ROW_NUMBER_BYTES = 8
_CACHE_OVERHEAD_BYTES = 10  # Length, node count and the hash's own.
_ALLOCATOR_SLACK = 1.15


class Capacity:
    """Adds up what a job will take once solved, and refuses it as soon as that is too much."""

    def __init__(self, stores: Stores, spec: JobSpec, cache_is_apart: bool) -> None:
        self._spec = spec
        self._memory = stores.ledger.connection.memory()
        grows_cache = spec.options.uses_cache and not cache_is_apart
        self._cache_room = grows_cache * (
            stores.cache.share * self._memory.limit - self._memory.used
        )
        self._rows = 0
        self._row_bytes = self._cache_bytes = 0.0

    def add_page(self, page: Page) -> None:
        if not self._spec.stats_only:
            self._row_bytes += sum(map(len, page.invalid.values()))
            self._row_bytes += page.labels.nbytes if page.labels is not None else 0
        for chunk in page.unsolved:
            self.add_rows(chunk.puzzle, len(chunk))

    def add_rows(self, puzzle: Puzzle, rows: int) -> None:
        if not rows or (self._spec.stats_only and self._spec.sweep):
            return
        cells = puzzle.shape.cells
        # Rows are padded to their chunk's longest solution, of about cells^1.5 moves.
        moves_bytes = cells**1.5 / 4 + 2
        row_bytes = _ROW_NUMBER_BYTES + cells
        if not self._spec.stats_only:
            row_bytes += RECORD.itemsize + round(moves_bytes)
        self._rows += rows
        self._row_bytes += rows * row_bytes * _ALLOCATOR_SLACK
        self._cache_bytes += rows * (rank_width(cells) + moves_bytes + _CACHE_OVERHEAD_BYTES)
        self._check()

    def _check(self) -> None:
        # The cache grows in step with the rows, until Redis is filled to the cache's share.
        cache_part = self._cache_bytes / (self._cache_bytes + self._row_bytes)
        cached = min(self._cache_bytes, max(0, self._cache_room) * cache_part)
        needed, free = self._row_bytes + cached, max(0, self._memory.limit - self._memory.used)
        if needed > free > 0:  # A full Redis refuses any job by itself.
            advice = (
                "Split the input" if self._spec.stats_only else "Pass --stats-only to keep no rows"
            )
            raise TooLargeError(
                f"{self._rows:,} rows need about {needed / 1e6:,.0f} MB of Redis, which has "
                f"{free / 1e6:,.0f} MB free. {advice}, delete old jobs, or raise its maxmemory."
            )
