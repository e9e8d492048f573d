"""Boards, ranks and moves as Arrow text, made from whole arrays at once."""

from functools import cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from tilesweep.shared.boards.moves import LETTERS, OPPOSITE_MOVES, PackedMoves, letters, move_flags
from tilesweep.shared.boards.puzzle import Puzzle
from tilesweep.shared.boards.ranks import rank
from tilesweep.shared.boards.shape import Boards, neighbours
from tilesweep.shared.vocabulary import Notation


def board_texts(boards: Boards) -> pa.Array:
    """Each board's tiles with spaces between."""
    count, cells = boards.shape
    words = _tile_words(cells)
    text = words.take(boards).tobytes()
    if cells > 10:
        text = text.translate(None, b"\0")
    # Every board has the same tiles, so every text has the same length.
    width = len(text) // max(count, 1)
    return _prefixes(np.frombuffer(text, np.uint8).reshape(count, width), width - 1)


def rank_texts(boards: Boards) -> pa.Array:
    ranks = rank(boards)
    if ranks.dtype == object:
        return pa.array(map(str, ranks), pa.string())
    return pa.array(ranks).cast(pa.string())


def spell_moves(
    puzzle: Puzzle,
    boards: Boards,
    moves: PackedMoves,
    lengths: NDArray[np.int16],
    notation: Notation = Notation.BLANK,
) -> pa.Array:
    """Each board's solution in a notation; null where its length is negative."""
    counts = np.maximum(lengths, 0)
    if notation == Notation.NUMBERS:
        from tilesweep.worker.replay import replay

        tiles = replay(puzzle, boards, moves, counts).tiles
        texts = _numbers(tiles, np.arange(tiles.shape[1]) < counts[:, np.newaxis])
    else:
        seen_as = moves ^ OPPOSITE_MOVES if notation == Notation.TILE else moves
        texts = _prefixes(letters(seen_as), counts)
    missing = lengths < 0
    return pc.if_else(missing, None, texts) if missing.any() else texts


def spell_best_moves(
    puzzle: Puzzle, boards: Boards, masks: NDArray[np.uint8], notation: Notation
) -> pa.Array:
    """Each board's set of first moves, given as a bit for each move's code."""
    if notation == Notation.NUMBERS:
        cells = neighbours(puzzle.shape)[boards.argmin(axis=1)]
        return _numbers(np.take_along_axis(boards, cells, axis=1), move_flags(masks))
    flip = notation == Notation.TILE
    sets = [
        "".join(letter for code, letter in enumerate(LETTERS) if mask >> (code ^ flip) & 1)
        for mask in range(16)
    ]
    return pa.array(sets).take(masks)


@cache
def _tile_words(cells: int) -> NDArray[Any]:
    """Each tile's digits and a space, padded with zero bytes to one machine word."""
    size = 2 if cells <= 10 else 4
    return np.array([b"%d " % tile for tile in range(cells)], f"S{size}").view(f"u{size}")


def _prefixes(rows: NDArray[np.uint8], lengths: NDArray[np.int16] | int) -> pa.Array:
    """The start of each row. Rows are cut into text and padding in place, and the text is kept."""
    count, width = rows.shape
    offsets = np.empty(2 * count + 1, np.int32)
    offsets[::2] = np.arange(count + 1) * width
    offsets[1::2] = offsets[:-1:2] + lengths
    parts = pa.StringArray.from_buffers(2 * count, pa.py_buffer(offsets), pa.py_buffer(rows))
    return parts.take(np.arange(0, 2 * count, 2))


def _numbers(tiles: NDArray[np.uint8], wanted: NDArray[np.bool_]) -> pa.Array:
    offsets = np.concatenate([[0], wanted.sum(axis=1).cumsum()]).astype(np.int32)
    words = pa.array(np.arange(256)).cast(pa.string()).take(tiles[wanted])
    return pc.binary_join(pa.ListArray.from_arrays(offsets, words), " ")
