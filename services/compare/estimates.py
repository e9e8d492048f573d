"""The Python functions `estimate` and `estimate_many`."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tilesweep.services.reading import ReadOptions, pages_of, read_board
from tilesweep.shared.boards.puzzle import Puzzle, board_text
from tilesweep.shared.boards.shape import Boards
from tilesweep.shared.errors import InputError
from tilesweep.shared.options import SolveOptions
from tilesweep.shared.vocabulary import Algorithm, Heuristic
from tilesweep.shared.work.chunks import BoardChunk
from tilesweep.worker.strategies.catalogue import build_estimator
from tilesweep.worker.strategies.heuristics import Estimator, estimates


def estimate(
    board: Any,
    heuristic: str | None = None,
    *,
    shape: str | None = None,
    goal: Any = None,
    order: str | None = None,
    partition: str | None = None,
) -> int:
    """A heuristic's lower bound on one board's length; `linear-conflict` by default."""
    puzzle, boards = read_board(board, ReadOptions(shape, goal, order))
    return int(_estimates(puzzle, boards, heuristic, partition)[0])


def estimate_many(
    boards: Any,
    heuristic: str | None = None,
    *,
    shape: str | None = None,
    goal: Any = None,
    order: str | None = None,
    partition: str | None = None,
) -> NDArray[np.int16]:
    """Like `estimate`, for an array or any iterable of boards."""
    parts = [np.empty(0, np.int16)]
    for page in pages_of(boards, ReadOptions(shape, goal, order)):
        if page.invalid:
            raise InputError(page.invalid[min(page.invalid)])
        parts.append(np.empty(page.size, np.int16))
        for chunk in page.unsolved:
            assert isinstance(chunk, BoardChunk)  # Readers make no sweeps.
            found = _estimates(chunk.puzzle, chunk.boards, heuristic, partition)
            parts[-1][chunk.rows - page.first_row] = found
    return np.concatenate(parts)


def _estimates(
    puzzle: Puzzle, boards: Boards, heuristic: str | None, partition: str | None
) -> NDArray[np.int16]:
    estimator, uses_tables = _estimator(puzzle, heuristic, partition)
    if uses_tables and not (solvable := puzzle.solvable(boards)).all():
        board = board_text(boards[solvable.argmin()])
        raise InputError(f"{board} is unsolvable, and pattern databases hold only solvable boards")
    return estimates(estimator, boards)


@lru_cache(maxsize=16)
def _estimator(
    puzzle: Puzzle, heuristic: str | None, partition: str | None
) -> tuple[Estimator, bool]:
    options = SolveOptions.checked(
        algorithm=Algorithm.IDASTAR, heuristic=heuristic, partition=partition
    )
    return build_estimator(puzzle, options), options.chosen_heuristic is Heuristic.PDB
