"""Random walks from the goal that never undo their last move."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from tilesweep.shared.boards.puzzle import Puzzle
from tilesweep.shared.boards.shape import Boards, Shape, neighbours
from tilesweep.shared.boards.sweeps import random_words
from tilesweep.shared.errors import InputError

MOST_STEPS = 100_000

_NO_MOVE = 4
_HEADINGS = _NO_MOVE + 1
_FACES = 12  # A die that is fair among 1, 2, 3 or 4 moves.
_THROWS_PER_WORD = 4


def walks(puzzle: Puzzle, steps: int, seed: int, start: int, stop: int) -> Boards:
    """Where walks `start` to `stop` end. Walk i depends on the seed and i alone."""
    if not 0 <= steps <= MOST_STEPS:
        raise InputError(f"--walk is from 0 to {MOST_STEPS:,} steps, not {steps}")
    boards = np.tile(puzzle.goal_board, (stop - start, 1))
    tiles, origins = boards.ravel(), np.arange(0, boards.size, puzzle.shape.cells)
    counters = np.arange(start, stop, dtype=np.uint64) * np.uint64(MOST_STEPS)
    states = np.full(len(boards), puzzle.goal.index(0) * _HEADINGS + _NO_MOVE)
    blanks = origins + states // _HEADINGS
    for step in range(steps):
        if step % _THROWS_PER_WORD == 0:
            dice = random_words(seed, counters + np.uint64(step)) % _FACES**_THROWS_PER_WORD
            throws = dice.astype(np.int16)
        states = _next_states(puzzle.shape).take(states * _FACES + throws % _FACES)
        throws //= _FACES
        landings = origins + states // _HEADINGS
        tiles[blanks], blanks = tiles.take(landings), landings
    tiles[blanks] = 0
    return boards


@cache
def _next_states(shape: Shape) -> NDArray[np.intp]:
    """A state is the blank's cell and its last move. This gives the next, for each throw."""
    states = np.empty((shape.cells, _HEADINGS, _FACES), np.intp)
    for cell, landings in enumerate(neighbours(shape).tolist()):
        for last in range(_HEADINGS):
            moves = [move for move, to in enumerate(landings) if to >= 0 and move != last ^ 1]
            onward = [landings[move] * _HEADINGS + move for move in moves]
            states[cell, last] = onward * (_FACES // len(onward))
    return states.ravel()
