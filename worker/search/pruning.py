"""The automaton that stands in for a closed list (Taylor and Korf, 1993).

It forbids a string of moves if an earlier string, shorter or else first in `udlr` order, has the
same effect and keeps the blank inside the same box. Of a board's shortest solutions the first in
that order always survives, but others may not.
"""

from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tilesweep.shared.boards.shape import Shape
from tilesweep.worker.patterns import store

# State 0 is dead. States 1 to 4 forbid only the undoing of move 0 to 3, and then act as `START`.
AFTER_MOVE = 1
START = 5

_STEPS = ((-1, 0), (1, 0), (0, -1), (0, 1))


class Pruning(NamedTuple):
    next_state: NDArray[Any]  # Four for each state.
    allowed: NDArray[np.uint8]  # For each state, a bit for each move.


class _Box(NamedTuple):
    top: int
    bottom: int
    left: int
    right: int

    def holds(self, other: "_Box") -> bool:
        return (
            self.top <= other.top
            and other.bottom <= self.bottom
            and self.left <= other.left
            and other.right <= self.right
        )


@cache
def load_pruning(shape: Shape, depth: int) -> Pruning:
    arrays = store.load(
        f"pruning-{shape}-{depth}",
        about={"shape": str(shape), "holds": f"move pruning to depth {depth}"},
        build=lambda: _automaton(set(forbidden_strings(shape, depth)))._asdict().items(),
        waiting=lambda: None,
    )
    return Pruning(**arrays)


def forbidden_strings(shape: Shape, depth: int) -> Iterator[bytes]:
    """The forbidden strings of move codes that contain no other."""
    # A grid on which the blank, starting in the middle, has room for any string that fits.
    width, middle = 2 * shape.columns - 1, (shape.rows - 1, shape.columns - 1)
    grid = bytes(range((2 * shape.rows - 1) * width))
    box = _Box(middle[0], middle[0], middle[1], middle[1])
    boxes_by_effect = {grid: [box]}
    layer = {b"": (grid, *middle, box)}
    for _ in range(depth):
        longer = {}
        for string, (grid, row, column, box) in layer.items():
            for move, (down, across) in enumerate(_STEPS):
                extended = string + bytes([move])
                if extended[1:] not in layer:
                    continue
                new_row, new_column = row + down, column + across
                grown = _Box(
                    min(box.top, new_row),
                    max(box.bottom, new_row),
                    min(box.left, new_column),
                    max(box.right, new_column),
                )
                if (
                    grown.bottom - grown.top >= shape.rows
                    or grown.right - grown.left >= shape.columns
                ):
                    continue
                effect = _exchanged(grid, row * width + column, new_row * width + new_column)
                earlier = boxes_by_effect.setdefault(effect, [])
                if any(map(grown.holds, earlier)):
                    yield extended
                else:
                    earlier.append(grown)
                    longer[extended] = effect, new_row, new_column, grown
        layer = longer


def _exchanged(grid: bytes, one: int, other: int) -> bytes:
    cells = bytearray(grid)
    cells[one], cells[other] = cells[other], cells[one]
    return bytes(cells)


def _automaton(forbidden: set[bytes]) -> Pruning:
    """Aho and Corasick's: a state is the longest suffix that begins a forbidden string."""
    prefixes = {string[:length] for string in forbidden for length in range(len(string))}
    ordered = sorted(prefixes, key=lambda prefix: (len(prefix), prefix))
    states = {prefix: START + at for at, prefix in enumerate(ordered)}
    rows = [[0] * 4 for _ in range(START + len(states))]
    rows[START] = [START] * 4
    fallback = {START: START}
    for prefix, state in states.items():
        inherited = list(rows[fallback[state]])
        for move in range(4):
            extended = prefix + bytes([move])
            if extended in states:
                fallback[states[extended]] = inherited[move]
            rows[state][move] = (
                0 if extended in forbidden else states.get(extended, inherited[move])
            )

    next_state = np.array(rows, np.uint16 if len(rows) <= 2**16 else np.uint32)
    for move in range(4):
        next_state[AFTER_MOVE + move] = next_state[START]
        next_state[AFTER_MOVE + move, move ^ 1] = 0
    allowed = np.packbits(next_state != 0, axis=1, bitorder="little")
    return Pruning(next_state.ravel(), allowed.ravel())
