"""Cantor ranks: a board's place among all boards in dictionary order, counted from 0."""

import math
from functools import cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tilesweep.shared.boards.shape import Boards

# uint64 up to 20 cells, and Python integers beyond, where a rank outgrows 64 bits.
Ranks: TypeAlias = NDArray[Any]

_COMPARISONS_AT_ONCE = 2**18  # Keeps the pairwise comparison in the processor's cache.


def rank_dtype(cells: int) -> type:
    return np.uint64 if cells <= 20 else object


def odd_permutations(boards: Boards) -> NDArray[np.bool_]:
    """Whether an odd number of pairs of each board's tiles, the blank too, are out of order."""
    count, cells = boards.shape
    step = _COMPARISONS_AT_ONCE // cells**2
    if count > step:
        return np.hstack([odd_permutations(boards[at : at + step]) for at in range(0, count, step)])
    tiles, (earlier, later) = np.ascontiguousarray(boards.T), _pairs(cells)
    odd: NDArray[np.bool_] = np.bitwise_xor.reduce(tiles.take(earlier, 0) > tiles.take(later, 0))
    return odd


@cache
def _pairs(cells: int) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    return np.triu_indices(cells, 1)


def _lehmer_digits(boards: Boards) -> NDArray[np.uint8]:
    """For each cell (axis 0) of each board (axis 1), how many later tiles are smaller."""
    count, cells = boards.shape
    step = _COMPARISONS_AT_ONCE // cells**2
    if count > step:
        return np.hstack([_lehmer_digits(boards[at : at + step]) for at in range(0, count, step)])
    tiles = np.ascontiguousarray(boards.T)
    inverted = (tiles[:, np.newaxis] > tiles) & _is_later(cells)
    digits: NDArray[np.uint8] = np.add.reduce(inverted.view(np.uint8), axis=1, dtype=np.uint8)
    return digits


@cache
def _is_later(cells: int) -> NDArray[np.bool_]:
    return ~np.tri(cells, dtype=bool)[..., np.newaxis]


def from_lehmer_digits(digits: NDArray[np.uint8]) -> Boards:
    tiles = digits.copy()
    for cell in reversed(range(len(tiles) - 1)):
        tiles[cell + 1 :] += tiles[cell + 1 :] >= tiles[cell]
    return np.ascontiguousarray(tiles.T)


def rank(boards: Boards) -> Ranks:
    cells = boards.shape[1]
    ranks: Ranks = np.einsum("c,cn->n", _digit_weights(cells), _lehmer_digits(boards))
    return ranks


@cache
def _digit_weights(cells: int) -> Ranks:
    return np.array([math.factorial(later) for later in reversed(range(cells))], rank_dtype(cells))


def unrank(ranks: Ranks, cells: int) -> Boards:
    """The boards that have these ranks, each of which is below `cells!`."""
    rest: Ranks = np.asarray(ranks).astype(rank_dtype(cells))
    digits = np.empty((cells, len(rest)), np.uint8)
    for cell in reversed(range(cells)):
        quotient = rest // (cells - cell)
        digits[cell] = rest - quotient * (cells - cell)
        rest = quotient
    return from_lehmer_digits(digits)


def rank_width(cells: int) -> int:
    """Bytes that hold any rank of this many cells."""
    return ((math.factorial(cells) - 1).bit_length() + 7) // 8
