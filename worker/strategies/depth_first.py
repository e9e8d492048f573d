"""Depth-first search under a bound: `idastar`, `iddfs` and `dls`. It stores only the path."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tilesweep.shared.boards.puzzle import Puzzle
from tilesweep.shared.boards.shape import Boards
from tilesweep.shared.options import MOST_MOVES
from tilesweep.shared.work.answers import Answers
from tilesweep.worker.budget import WITHIN_BUDGET, Budget, spending
from tilesweep.worker.engine import Probes
from tilesweep.worker.native import inline
from tilesweep.worker.strategies.batches import (
    FOUND,
    TOO_DEEP,
    Finding,
    Measured,
    StrategyEngine,
    Turns,
    next_poll,
)
from tilesweep.worker.strategies.grid import (
    NO_TURN,
    TURN_OF_MOVE,
    Grid,
    cell_of,
    copy_board,
    first_turn,
    is_goal,
    onward,
)
from tilesweep.worker.strategies.heuristics import (
    Board,
    Estimator,
    Memos,
    Slide,
    change,
    misplaced,
    place,
)

_FRAME = np.dtype([("estimate", "<i2"), ("blank", "u1"), ("choices", "u1")])
_FRAME_BYTES = _FRAME.itemsize + 1  # With the turn taken.
_NO_BOUND = 2**15 - 1


class DepthFirst(NamedTuple):
    grid: Grid
    estimator: Estimator
    # The most that an estimate counts for. A blind search has 1: it knows only whether a board is
    # the goal, so it generates nodes down to its bound and no further.
    foresight: int
    first_bound: int
    last_bound: int
    probes: Probes  # If not empty, each board's only bound, and the turn that led to it.
    board: Board
    frames: NDArray[np.void]
    memos: Memos

    def run(self, boards: Boards, at: int, budget: Budget, started: float, turns: Turns) -> Finding:
        copy_board(self.grid, boards[at], self.board)
        estimate = place(self.estimator, self.board, self.memos, 0)
        proven = min(estimate, self.foresight)
        bound, last_bound, came_by = max(proven, self.first_bound), self.last_bound, NO_TURN
        if len(self.probes.lengths):
            last_bound, came_by = self.probes.lengths[at], self.probes.came_by[at]
            bound = proven = max(proven, last_bound)
        ending, length, generated, expanded, deepest = TOO_DEEP, 0, 1, 0, 0
        if is_goal(self.grid, self.board):
            ending = FOUND
        while ending == TOO_DEEP and bound <= last_bound:
            deepest = bound
            ending, length, bound, generated, expanded = _search_within(
                self, bound, estimate, came_by, generated, expanded, budget, started, turns
            )
            if ending == TOO_DEEP:
                proven = bound
        frame_bytes = _FRAME_BYTES + self.memos.shape[1] * self.memos.itemsize
        peak_bytes = len(self.board) + (deepest + 1) * frame_bytes
        return Finding(ending, length, proven, generated, expanded, peak_bytes)


@inline
def _search_within(
    search: DepthFirst,
    bound: int,
    estimate: int,
    came_by: int,
    generated: int,
    expanded: int,
    budget: Budget,
    started: float,
    turns: Turns,
) -> tuple[int, int, int, int, int]:
    """One iteration: its ending, the depth reached, the next bound, and the two counts."""
    grid, board, frames = search.grid, search.board, search.frames
    depth, blank = 0, cell_of(board, 0)
    choices = onward(grid, blank, came_by)
    next_bound, poll = _NO_BOUND, generated
    expanded += 1
    while choices or depth:
        if not choices:
            depth -= 1
            frame = frames[np.uint64(depth)]
            board[blank] = board[frame["blank"]]
            estimate, blank, choices = frame["estimate"], frame["blank"], frame["choices"]
            board[blank] = 0
            continue
        if generated >= poll:
            ending, poll = spending(budget, generated, started), next_poll(budget, generated)
            if ending != WITHIN_BUDGET:
                return ending, depth, bound, generated, expanded

        turn = first_turn(choices)
        choices &= choices - 1
        cell = grid.steps[blank, turn]
        slide = Slide(board[cell], cell, blank)
        after = estimate + change(search.estimator, board, slide, search.memos, depth, depth + 1)
        generated += 1
        cost = depth + 1 + min(after, search.foresight)
        if cost > bound:
            next_bound = min(next_bound, cost)
            continue

        frame = frames[np.uint64(depth)]
        frame["estimate"], frame["blank"], frame["choices"] = estimate, blank, choices
        turns[np.uint64(depth)] = turn
        board[blank], board[cell] = slide.tile, 0
        depth, estimate, blank, choices = depth + 1, after, cell, onward(grid, cell, turn)
        if estimate == 0 and is_goal(grid, board):
            return FOUND, depth, bound, generated, expanded
        expanded += 1
    return TOO_DEEP, depth, next_bound, generated, expanded


class DepthFirstEngine(StrategyEngine):
    """Blind without an estimator. Unless it `deepens`, its only bound is the depth limit."""

    def __init__(
        self,
        puzzle: Puzzle,
        estimator: Estimator | None,
        depth_limit: int = MOST_MOVES,
        deepens: bool = True,
    ) -> None:
        foresight = 1 if estimator is None else _NO_BOUND
        estimator = estimator or misplaced(puzzle)
        self._depth_first = DepthFirst(
            Grid.of(puzzle),
            estimator,
            foresight,
            first_bound=0 if deepens else depth_limit,
            last_bound=depth_limit,
            probes=Probes(np.empty(0, np.int16), np.empty(0, np.uint8)),
            board=np.empty(puzzle.shape.cells, np.uint8),
            frames=np.empty(MOST_MOVES + 1, _FRAME),
            memos=estimator.memos(MOST_MOVES + 2),
        )
        too_deep = f"no solution within the depth limit of {depth_limit} (--depth-limit)"
        super().__init__(self._depth_first, deepens, {TOO_DEEP: too_deep})

    def resume(self, boards: Boards, proven: int, longest: int, budget: Budget) -> Measured:
        """Look for solutions of up to `longest` moves, given that none is below `proven`."""
        search = self._depth_first._replace(first_bound=proven, last_bound=longest)
        return self._measure(search, boards, budget)

    def probe(self, boards: Boards, probes: Probes, budget: Budget) -> Answers:
        in_turns = Probes(probes.lengths.astype(np.int16), TURN_OF_MOVE[probes.came_by])
        search = self._depth_first._replace(probes=in_turns)
        answers = self._measure(search, boards, budget).answers
        answers.messages.clear()  # A no is an answer, and no depth limit of the user's.
        return answers
