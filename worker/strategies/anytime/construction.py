"""A solution for any board, the way a person finds one: a line at a time, and never go back.

Each stage takes one or two tiles to their cells by the fewest moves that leave finished cells
alone. The last two tiles of a line can only enter together, so they are first brought into the
corner's window of six cells:

    # # a b      # finished
    . . w w      a, b the last two of the line
    . . w w      w the rest of their window
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tilesweep.shared.boards.puzzle import Puzzle
from tilesweep.shared.options import MOST_MOVES
from tilesweep.worker.native import inline, kernel
from tilesweep.worker.strategies.batches import Turns
from tilesweep.worker.strategies.grid import (
    NO_TURN,
    Grid,
    cell_of,
    copy_board,
    first_turn,
    onward,
    reverse_path,
    undoing,
)
from tilesweep.worker.strategies.heuristics import Board

_WINDOW = 6
_LOCKED = -1
_UNSEEN = NO_TURN + 1

# A stage follows three pieces: the blank, a tile, and a partner, which is the tile again if alone.
_BLANK, _TILE, _PARTNER = range(3)
_STAGE = np.dtype([("tile", "u1"), ("partner", "u1"), ("size", "<i2")])

Cells = NDArray[np.intp] | list[int]
Places = tuple[int, int, int]  # The cells of the three pieces.


class Path(NamedTuple):
    """How many turns a kernel wrote, and the nodes that it took."""

    length: int
    generated: int
    expanded: int


class Plan(NamedTuple):
    """The stages that solve any board of a puzzle, and room to search each."""

    grid: Grid
    stages: NDArray[np.void]
    numbers: NDArray[np.int16]  # By stage and cell: counts the cells that may move, or `_LOCKED`.
    targets: NDArray[np.bool_]  # By stage, piece and cell: whether the piece may end there.
    board: Board
    came_by: NDArray[np.uint8]  # By state. All `_UNSEEN` between stages.
    queue: NDArray[np.uint8]  # The pieces' cells, a row for each state reached.

    @classmethod
    def of(cls, puzzle: Puzzle) -> "Plan":
        cells, steps = puzzle.shape.cells, list(_stages(puzzle))
        stages = np.zeros(len(steps), _STAGE)
        numbers = np.full((len(steps), cells), _LOCKED, np.int16)
        targets = np.zeros((len(steps), 3, cells), np.bool_)
        for at, stage in enumerate(steps):
            tiles = puzzle.goal_board[stage.homes]
            stages[at] = tiles[0], tiles[-1], len(stage.free)
            numbers[at, stage.free] = range(len(stage.free))
            targets[at, _BLANK, stage.blank_ends] = True
            targets[at, _TILE, stage.tile_ends[0]] = True
            targets[at, _PARTNER, stage.tile_ends[-1]] = True
        states = max(cells**2, _WINDOW**3)
        came_by, queue = np.full(states, _UNSEEN, np.uint8), np.empty((states, 3), np.uint8)
        board = np.empty(cells, np.uint8)
        return cls(Grid.of(puzzle), stages, numbers, targets, board, came_by, queue)

    @property
    def bytes_used(self) -> int:
        return self.came_by.nbytes + self.queue.nbytes


class _Stage(NamedTuple):
    free: Cells
    homes: list[int]  # The goal cells of the one or two tiles to move.
    tile_ends: list[Cells]
    blank_ends: Cells


def _stages(puzzle: Puzzle) -> Iterator[_Stage]:
    blank = puzzle.goal.index(0)
    rest = np.arange(puzzle.shape.cells).reshape(puzzle.shape)
    while rest.size > 4:
        # Turn the rest so that its top is a short side, without the blank's goal.
        rest = rest if rest.shape[0] >= rest.shape[1] else rest.T
        rest = rest[::-1] if blank in rest[0] else rest
        *homes, last = rest[0].tolist()
        for done, home in enumerate(homes):
            free = rest.ravel()[done:]
            yield _Stage(free, [home], [[home]], free)
        window = rest[:3, -2:].ravel()
        yield _Stage(free[1:], [last], [window], window)
        yield _Stage(window, [home, last], [[home], [last]], window)
        rest = rest[1:]
    home = next(cell for cell in rest.ravel().tolist() if cell != blank)
    yield _Stage(rest.ravel(), [home], [[home]], [blank])  # Parity puts the other two right.


@kernel
def construct(plan: Plan, start: Board, turns: Turns) -> Path:
    """Write a solution. If there is no room for it, its length is past `MOST_MOVES`."""
    board, goal = plan.board, plan.grid.goal
    copy_board(plan.grid, start, board)
    length = generated = expanded = 0
    for stage in range(len(plan.stages)):
        tile, partner = plan.stages[stage]["tile"], plan.stages[stage]["partner"]
        places = cell_of(board, 0), cell_of(board, tile), cell_of(board, partner)
        at_home = goal[places[_TILE]] == tile and goal[places[_PARTNER]] == partner
        if at_home and stage < len(plan.stages) - 1:  # The last also takes the blank home.
            continue
        last, reached = _reach_targets(plan, stage, places)
        generated, expanded = generated + reached, expanded + last
        steps = _walk_back(plan, stage, _queued(plan, last), turns[length:])
        for state in range(reached):
            plan.came_by[_state(plan, stage, _queued(plan, state))] = _UNSEEN
        if length + steps > MOST_MOVES:
            return Path(length + steps, generated, expanded)

        reverse_path(turns[length:], steps)
        blank = places[_BLANK]
        for step in range(length, length + steps):
            cell = plan.grid.steps[blank, turns[step]]
            board[blank], board[cell], blank = board[cell], 0, cell
        length += steps
    return Path(length, generated, expanded)


@inline
def _reach_targets(plan: Plan, stage: int, places: Places) -> tuple[int, int]:
    """Search breadth first. Returns the place in the queue of the state sought, and its size."""
    plan.came_by[_state(plan, stage, places)] = NO_TURN
    plan.queue[0, _BLANK], plan.queue[0, _TILE], plan.queue[0, _PARTNER] = places
    targets, head, size = plan.targets[stage], 0, 1
    while head < size:
        blank, tile, partner = places = _queued(plan, head)
        if targets[_TILE, tile] and targets[_PARTNER, partner] and targets[_BLANK, blank]:
            break
        choices = onward(plan.grid, blank, NO_TURN)
        while choices:
            turn = first_turn(choices)
            choices &= choices - 1
            after = _moved(plan.grid, places, turn)
            if plan.numbers[stage, after[_BLANK]] == _LOCKED:
                continue
            state = _state(plan, stage, after)
            if plan.came_by[state] == _UNSEEN:
                plan.came_by[state] = turn
                plan.queue[size, _BLANK], plan.queue[size, _TILE], plan.queue[size, _PARTNER] = (
                    after
                )
                size += 1
        head += 1
    return min(head, size - 1), size


@inline
def _walk_back(plan: Plan, stage: int, places: Places, turns: Turns) -> int:
    """Write the turns from a state back to the stage's first, as far as there is room."""
    steps = 0
    while plan.came_by[_state(plan, stage, places)] != NO_TURN and steps < len(turns):
        turns[steps] = undoing(plan.came_by[_state(plan, stage, places)])
        places = _moved(plan.grid, places, turns[steps])
        steps += 1
    return steps


@inline
def _moved(grid: Grid, places: Places, turn: int) -> Places:
    blank, tile, partner = places
    cell = grid.steps[blank, turn]
    return cell, blank if tile == cell else tile, blank if partner == cell else partner


@inline
def _state(plan: Plan, stage: int, places: Places) -> int:
    blank, tile, partner = places
    numbers, size = plan.numbers[stage], plan.stages[stage]["size"]
    partner_number = 0 if partner == tile else numbers[partner]
    return int((partner_number * size + numbers[tile]) * size + numbers[blank])


@inline
def _queued(plan: Plan, at: int) -> Places:
    return plan.queue[at, _BLANK], plan.queue[at, _TILE], plan.queue[at, _PARTNER]
