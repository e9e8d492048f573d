"""Pages: runs of consecutive rows. Readers make them, solvers fill them, writers print them."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from tilesweep.shared.boards.puzzle import Puzzle
from tilesweep.shared.boards.shape import Boards
from tilesweep.shared.boards.sweeps import Sweep
from tilesweep.shared.work.answers import Answered
from tilesweep.shared.work.chunks import BoardChunk, SweepChunk, chunk_size

if TYPE_CHECKING:
    import pyarrow as pa

MOST_PAGE_ROWS = 32_768


@dataclass
class Page:
    """Rows from `first_row` on. Each is in `invalid`, or in one of `unsolved` or `answered`."""

    first_row: int
    size: int
    unsolved: list[BoardChunk | SweepChunk] = field(default_factory=list)
    answered: list[Answered] = field(default_factory=list)
    invalid: dict[int, str] = field(default_factory=dict)  # Row number to message.
    # The input's own `id` and other columns, one row each. They never reach a solver.
    labels: "pa.Table | None" = None

    def chunks(self) -> list[BoardChunk | SweepChunk]:
        """The unsolved rows, in chunks of a size for workers."""
        return [chunk for group in self.unsolved for chunk in group.cut(chunk_size(group.puzzle))]


def sweep_pages(sweep: Sweep, first_row: int = 0) -> Iterator[Page]:
    size = sweep.size
    for start in range(first_row, size, MOST_PAGE_ROWS):
        end = min(start + MOST_PAGE_ROWS, size)
        yield Page(start, end - start, [SweepChunk(sweep, start, end)])


def page_of(puzzle: Puzzle, boards: Boards) -> Page:
    return Page(0, len(boards), [BoardChunk(puzzle, np.arange(len(boards)), boards)])
