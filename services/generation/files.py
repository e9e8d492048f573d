"""Generated boards as the bytes of a file."""

import io
from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tilesweep.services.columnar import text_bytes
from tilesweep.services.writing import board_texts, table_bytes
from tilesweep.shared.boards.puzzle import Puzzle
from tilesweep.shared.boards.shape import Boards
from tilesweep.shared.vocabulary import Format


def board_bytes(
    puzzle: Puzzle, batches: Iterable[Boards], format: Format | None
) -> Iterator[bytes]:
    """One board a line, or in a format that also records the shape and the goal."""
    if format is None:
        for boards in batches:
            yield text_bytes(pc.binary_join_element_wise(board_texts(boards), "", "\n"))
    elif format == Format.NPZ:
        yield _npz(puzzle, stacked(puzzle, batches))
    else:
        yield from table_bytes(_tables(puzzle, batches), format)


def _tables(puzzle: Puzzle, batches: Iterable[Boards]) -> Iterator[pa.Table]:
    rows = 0
    for boards in batches:
        columns = {
            "id": pa.array(np.arange(len(boards)) + rows + 1).cast(pa.string()),
            "board": board_texts(boards),
            "shape": pa.repeat(str(puzzle.shape), len(boards)),
            "goal": pa.repeat(puzzle.goal_name, len(boards)),
        }
        rows += len(boards)
        yield pa.table(columns)


def _npz(puzzle: Puzzle, boards: Boards) -> bytes:
    shape, goal = (
        np.broadcast_to(text, len(boards)) for text in (str(puzzle.shape), puzzle.goal_name)
    )
    file = io.BytesIO()
    np.savez_compressed(file, boards=boards, shape=shape, goal=goal)
    return file.getvalue()


def stacked(puzzle: Puzzle, batches: Iterable[Boards]) -> Boards:
    return np.concatenate([np.empty((0, puzzle.shape.cells), np.uint8), *batches])
