"""Finds the move strings that are duplicates (Taylor and Korf, 1993).

A string is one if an earlier string, shorter or else first in `udlr` order, has the same effect
and keeps the blank inside the same box. Then the earlier one is legal wherever this one is.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from tilesweep.shared.boards.shape import Shape
from tilesweep.shared.boards.sweeps import random_words

_STEPS = np.array([(-1, 0), (1, 0), (0, -1), (0, 1)], np.int8)

_STRING = np.dtype(
    [
        ("moves", "u8"),  # Two bits each, the first move highest.
        ("effect", "u8", 2),  # A 128-bit hash of the grid after them.
        ("blank", "i1", 2),
        ("reach", "i1", 4),  # How far the blank has been in each direction: its box.
    ]
)


def duplicate_strings(shape: Shape, depth: int) -> Iterator[bytes]:
    """The duplicates that contain no other, as move codes."""
    # On this grid the blank, starting in the middle, has room for any string that fits the shape.
    width, cells = 2 * shape.columns - 1, (2 * shape.rows - 1) * (2 * shape.columns - 1)
    keys = random_words(0, np.arange(cells * cells * 2, dtype=np.uint64)).reshape(cells, cells, 2)
    layer, grids = np.zeros(1, _STRING), np.arange(cells, dtype=np.uint8)[np.newaxis]
    distinct = [layer, layer[:0]]  # So far, of even and of odd length.

    def cell_of(strings: NDArray[np.void]) -> NDArray[np.intp]:
        cell: NDArray[np.intp] = cells // 2 + strings["blank"] @ np.array([width, 1])
        return cell

    for length in range(1, depth + 1):
        parents, longer = _extended(layer, length, shape)
        source, target = cell_of(longer), cell_of(layer)[parents]
        tiles = grids[parents, source]
        longer["effect"] ^= keys[tiles, source] ^ keys[tiles, target]

        earlier = distinct[length % 2]
        repeats = _repeats(np.concatenate([earlier, longer]))[len(earlier) :]
        shifts = 2 * np.arange(length, dtype=np.uint64)[::-1]
        yield from map(bytes, (longer["moves"][repeats, np.newaxis] >> shifts & 3).tolist())

        if length < depth:
            layer, grids = longer[~repeats], grids[parents[~repeats]]
            grids[np.arange(len(layer)), target[~repeats]] = tiles[~repeats]
            distinct[length % 2] = np.concatenate([earlier, layer])


def _extended(
    layer: NDArray[np.void], length: int, shape: Shape
) -> tuple[NDArray[np.intp], NDArray[np.void]]:
    """The parents, and their strings one move longer that fit and contain no duplicate."""
    strings = (layer["moves"][:, np.newaxis] << 2 | np.arange(4, dtype=np.uint64)).ravel()
    tails, known = strings % 4 ** (length - 1), np.ascontiguousarray(layer["moves"])
    clean = np.flatnonzero(known.take(known.searchsorted(tails), mode="clip") == tails)
    parents, moves = np.divmod(clean, 4)
    longer = layer[parents]
    longer["moves"] = strings[clean]
    longer["blank"] += _STEPS[moves]
    longer["reach"] = np.maximum(longer["reach"], longer["blank"] @ _STEPS.T)
    fits = (longer["reach"][:, ::2] + longer["reach"][:, 1::2] < shape).all(axis=1)
    return parents[fits], longer[fits]


def _repeats(strings: NDArray[np.void]) -> NDArray[np.bool_]:
    """Which strings come after one with the same effect and no larger box."""
    ranking = np.argsort(strings["effect"][:, 0], kind="stable")
    effects, reaches = strings["effect"][ranking], strings["reach"][ranking]
    repeats, later, gap = np.zeros(len(strings), np.bool_), np.arange(len(strings)), 0
    while len(later):
        gap += 1
        later = later[later >= gap]
        later = later[(effects[later] == effects[later - gap]).all(axis=1)]
        repeats[ranking[later]] |= (reaches[later - gap] <= reaches[later]).all(axis=1)
    return repeats
