"""The automaton that stands in for a closed list (Taylor and Korf, 1993).

It forbids a string of moves if an earlier string, shorter or else first in `udlr` order, has the
same effect and keeps the blank inside the same box. Of a board's shortest solutions the first in
that order always survives, but others may not.
"""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tilesweep.shared.boards.shape import Shape
from tilesweep.worker.patterns import store

# Row 0 is dead. Rows 1 to 4 forbid only the undoing of move 0 to 3, and then act as the start.
_AFTER_MOVE_ROW, _START_ROW = 1, 5

_STEPS = ((-1, 0), (1, 0), (0, -1), (0, 1))


# A state is its row's number, shifted up, over a bit for each move that it allows. A search then
# knows a node's moves without another read. A row has the next state for each move.
ROW_SHIFT = 4
ALLOWED_MOVES = 15

START = _START_ROW << ROW_SHIFT | ALLOWED_MOVES
AFTER_MOVE = np.array(
    [_AFTER_MOVE_ROW + move << ROW_SHIFT | ALLOWED_MOVES ^ 1 << (move ^ 1) for move in range(4)],
    np.uint8,
)

Automaton: TypeAlias = NDArray[np.uint32]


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
def load_pruning(shape: Shape, depth: int) -> Automaton:
    arrays = store.load(
        f"moves-{shape}-{depth}",
        about={"shape": str(shape), "holds": f"move pruning to depth {depth}"},
        build=lambda: [("states", _automaton(set(forbidden_strings(shape, depth))))],
        waiting=lambda: None,
    )
    return arrays["states"]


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


def _automaton(forbidden: set[bytes]) -> Automaton:
    """Aho and Corasick's: a state is the longest suffix that begins a forbidden string."""
    prefixes = {string[:length] for string in forbidden for length in range(len(string))}
    ordered = sorted(prefixes, key=lambda prefix: (len(prefix), prefix))
    states = {prefix: _START_ROW + at for at, prefix in enumerate(ordered)}
    rows = [[0] * 4 for _ in range(_START_ROW + len(states))]
    rows[_START_ROW] = [_START_ROW] * 4
    fallback = {_START_ROW: _START_ROW}
    for prefix, state in states.items():
        inherited = list(rows[fallback[state]])
        for move in range(4):
            extended = prefix + bytes([move])
            if extended in states:
                fallback[states[extended]] = inherited[move]
            rows[state][move] = (
                0 if extended in forbidden else states.get(extended, inherited[move])
            )

    for move in range(4):
        rows[_AFTER_MOVE_ROW + move] = list(rows[_START_ROW])
        rows[_AFTER_MOVE_ROW + move][move ^ 1] = 0
    next_row = np.array(rows, np.uint32)
    allowed = np.packbits(next_row != 0, axis=1, bitorder="little").ravel()
    automaton: Automaton = (next_row << ROW_SHIFT | allowed[next_row]).ravel()
    return automaton
