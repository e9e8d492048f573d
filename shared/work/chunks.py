"""Chunks: the parts of a job that a worker takes at a time, and what comes of one."""

from dataclasses import dataclass, field, replace
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from tilesweep.shared.boards.moves import PackedMoves
from tilesweep.shared.boards.puzzle import Puzzle
from tilesweep.shared.boards.shape import Boards
from tilesweep.shared.boards.sweeps import Sweep
from tilesweep.shared.work.answers import Answered


@dataclass
class BoardChunk:
    """Well-formed boards of one puzzle, and their ascending row numbers in the job (from 0)."""

    puzzle: Puzzle
    rows: NDArray[np.int64]
    boards: Boards
    lower_bounds: NDArray[np.int16] | None = None  # Proven by an earlier try.

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def first_row(self) -> int:
        return int(self.rows[0])

    def take(self, positions: NDArray[np.intp] | slice) -> "BoardChunk":
        bounds = None if self.lower_bounds is None else self.lower_bounds[positions]
        return BoardChunk(self.puzzle, self.rows[positions], self.boards[positions], bounds)

    def cut(self, size: int) -> list["BoardChunk"]:
        return [self.take(slice(at, at + size)) for at in range(0, len(self), size)]


@dataclass
class SweepChunk:
    """Rows of a sweep, whose boards the worker generates."""

    sweep: Sweep
    first_row: int
    end_row: int

    def __len__(self) -> int:
        return self.end_row - self.first_row

    @property
    def puzzle(self) -> Puzzle:
        return self.sweep.puzzle

    def cut(self, size: int) -> list["SweepChunk"]:
        starts = range(self.first_row, self.end_row, size)
        return [replace(self, first_row=at, end_row=min(at + size, self.end_row)) for at in starts]

    def generate(self) -> BoardChunk:
        rows = np.arange(self.first_row, self.end_row, dtype=np.int64)
        return BoardChunk(self.puzzle, rows, self.sweep.boards(self.first_row, self.end_row))


@dataclass
class Fringe:
    """Nodes still to be searched, most promising first, each as the moves that lead to it."""

    paths: PackedMoves
    depths: NDArray[np.uint8]

    def __len__(self) -> int:
        return len(self.depths)


@dataclass
class PartChunk:
    """A part of one board's search at one bound. No solution is shorter than the bound."""

    board: BoardChunk
    bound: int
    fringe: Fringe | None  # None is the whole tree.
    share: float = 1.0  # Of the work at this bound; an estimate, for showing progress.

    @property
    def first_row(self) -> int:
        return self.board.first_row


@dataclass
class FoundChunk:
    """The answer of a split search, still to be replayed, cached and labelled."""

    found: Answered

    @property
    def first_row(self) -> int:
        return int(self.found.rows[0])


Chunk: TypeAlias = BoardChunk | SweepChunk | PartChunk | FoundChunk


@dataclass
class Slice:
    """What one worker's turn added to a split search; `splitting.advance` takes it in."""

    part: PartChunk  # What is left of the part: an empty fringe if it is exhausted.
    nodes: int
    seconds: float
    share_done: float = 0.0
    solution: PackedMoves | None = None
    opens: bool = False  # The search has only now outlasted its first slice.


@dataclass
class Outcome:
    """What came of a chunk. Each of its rows is in exactly one of the three."""

    answered: Answered | None = None
    rest: list[Chunk] = field(default_factory=list)
    slice: Slice | None = None


def chunk_size(puzzle: Puzzle) -> int:
    """Boards that take a fraction of a second. A chunk that overruns hands back its rest."""
    cells = puzzle.shape.cells
    return 32_768 if cells <= 10 else 8192 if cells <= 12 else 2048 if cells <= 16 else 64
