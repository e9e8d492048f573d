"""Boards that have not been solved, in any format that can be read back."""

from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tilesweep.services.columnar import text_bytes
from tilesweep.services.writing.formats import table_bytes
from tilesweep.services.writing.npz import array_column, arrays_bytes
from tilesweep.services.writing.spelling import board_texts, rank_texts
from tilesweep.shared.boards.puzzle import Puzzle
from tilesweep.shared.boards.shape import Boards
from tilesweep.shared.vocabulary import Format


def board_bytes(
    batches: Iterable[Boards], puzzle: Puzzle, format: Format | None
) -> Iterator[bytes]:
    batches = chain(filter(len, batches), [np.zeros((0, puzzle.shape.cells), np.uint8)])
    if format is None:
        lines = (pc.binary_join_element_wise(board_texts(boards), "", "\n") for boards in batches)
        return map(text_bytes, lines)
    if format == Format.NPZ:
        return arrays_bytes(
            pa.table({"boards": array_column(boards), **_settings(puzzle, len(boards))})
            for boards in batches
        )
    return table_bytes(_tables(batches, puzzle), format)


def _tables(batches: Iterable[Boards], puzzle: Puzzle) -> Iterator[pa.Table]:
    done = 0
    for boards in batches:
        ids = pa.array(np.arange(len(boards)) + done + 1).cast(pa.string())
        settings = _settings(puzzle, len(boards))
        yield pa.table(
            {"id": ids, "board": board_texts(boards), **settings, "rank": rank_texts(boards)}
        )
        done += len(boards)


def _settings(puzzle: Puzzle, count: int) -> dict[str, pa.Array]:
    return {
        "shape": pa.repeat(str(puzzle.shape), count),
        "goal": pa.repeat(puzzle.goal_name, count),
    }
