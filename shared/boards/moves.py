"""Moves of the blank, as letters, as codes, and packed four to a byte.

A code is the letter's place in `udlr`, so `code ^ 1` undoes a move. Packed, a solution is a row
of bytes, padded with zeros; its length is kept beside it.

    bit     7 6   5 4   3 2   1 0
    move     3     2     1     0
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

LETTERS = "udlr"
MOVES_PER_BYTE = 4
OPPOSITE_MOVES = np.uint8(0b01010101)  # XOR turns packed moves of the blank into the tiles'.

PackedMoves: TypeAlias = NDArray[np.uint8]

_SHIFTS = np.arange(0, 8, 2, dtype=np.uint8)
_CODES_OF_BYTE = (np.arange(256)[:, np.newaxis] >> _SHIFTS & 3).astype(np.uint8)
_LETTERS_OF_BYTE = np.frombuffer(LETTERS.encode(), np.uint8)[_CODES_OF_BYTE]


def packed_width(length: int) -> int:
    return -(-length // MOVES_PER_BYTE)


def pack(codes: NDArray[np.uint8]) -> PackedMoves:
    """Pack one row of codes for each board."""
    count, length = codes.shape
    padded = np.zeros((count, packed_width(length) * MOVES_PER_BYTE), np.uint8)
    padded[:, :length] = codes
    words = padded.view("<u4")  # Four codes, a byte apart, are shifted into the lowest byte.
    packed: PackedMoves = (words | words >> 6 | words >> 12 | words >> 18).astype(np.uint8)
    return packed


def unpack(moves: PackedMoves) -> NDArray[np.uint8]:
    """One row of codes for each board, padding included."""
    return _expand(moves, _CODES_OF_BYTE)


def letters(moves: PackedMoves) -> NDArray[np.uint8]:
    """One row of ASCII letters for each board, padding included."""
    return _expand(moves, _LETTERS_OF_BYTE)


def spell(moves: PackedMoves, length: int) -> str:
    """The letters of one solution."""
    return letters(moves).tobytes()[:length].decode()


def move_flags(masks: NDArray[np.uint8]) -> NDArray[np.bool_]:
    """Sets of moves, each a bit for each code, as rows of four flags in `udlr` order."""
    return np.unpackbits(masks[:, np.newaxis], axis=1, count=4, bitorder="little").view(np.bool_)


def _expand(moves: PackedMoves, table: NDArray[np.uint8]) -> NDArray[np.uint8]:
    # A byte's four values are fetched as one word.
    return table.view(np.uint32).ravel().take(moves).view(np.uint8)
