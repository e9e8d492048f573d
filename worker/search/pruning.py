"""The automaton that stands in for a closed list (Taylor and Korf, 1993).

It forbids every move string that contains a duplicate. Of a board's shortest solutions the first
in `udlr` order always survives, but others may not.
"""

from functools import cache
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from tilesweep.shared.boards.shape import Shape
from tilesweep.worker.patterns import store
from tilesweep.worker.search.duplicates import duplicate_strings

# Row 0 is dead. Rows 1 to 4 forbid only the undoing of move 0 to 3, and then act as the start.
_AFTER_MOVE_ROW, _START_ROW = 1, 5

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


@cache
def load_pruning(shape: Shape, depth: int) -> Automaton:
    arrays = store.load(
        f"moves-{shape}-{depth}",
        about={"shape": str(shape), "holds": f"move pruning to depth {depth}"},
        build=lambda: [("states", _automaton(set(duplicate_strings(shape, depth))))],
        waiting=lambda: None,
    )
    return arrays["states"]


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
    automaton: Automaton = (next_row << ROW_SHIFT | allowed[next_row]).astype(np.uint32).ravel()
    return automaton
