"""Heuristics: lower bounds on a length, updated one move at a time. None counts the blank."""

from typing import Any, NamedTuple, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tilesweep.shared.boards.puzzle import Puzzle
from tilesweep.shared.boards.shape import Boards
from tilesweep.worker.native import inline, kernel
from tilesweep.worker.strategies.dispatch import method

Board: TypeAlias = NDArray[np.uint8]
# What a heuristic keeps of each node beside its estimate, one row a node.
Memos: TypeAlias = NDArray[Any]

_PLACES_IN_A_WORD = 64


class Slide(NamedTuple):
    """A tile about to go from its cell into the blank's."""

    tile: int
    source: int
    target: int


class Estimator(Protocol):
    def memos(self, nodes: int) -> Memos:
        """Room for the memos of this many nodes."""

    def place(self, board: Board, memos: Memos, node: int) -> int:
        """The estimate of a board. Writes the node's memo."""

    def change(self, board: Board, slide: Slide, memos: Memos, parent: int, child: int) -> int:
        """What a slide would add to the estimate of the parent's board. Writes the child's memo."""


@method
def place(estimator: Estimator, board: Board, memos: Memos, node: int) -> int:
    return estimator.place(board, memos, node)


@method
def change(
    estimator: Estimator, board: Board, slide: Slide, memos: Memos, parent: int, child: int
) -> int:
    return estimator.change(board, slide, memos, parent, child)


def estimates(estimator: Estimator, boards: Boards) -> NDArray[np.int16]:
    found = np.empty(len(boards), np.int16)
    _place_each(estimator, np.require(boards, np.uint8, ["C", "W"]), estimator.memos(1), found)
    return found


@kernel
def _place_each(
    estimator: Estimator, boards: Boards, memos: Memos, found: NDArray[np.int16]
) -> None:
    for at in range(len(boards)):
        found[at] = place(estimator, boards[at], memos, 0)


class TileCosts(NamedTuple):
    """A sum over the tiles, each costed as if it were alone on the board."""

    costs: NDArray[np.int32]  # By tile and cell.

    def memos(self, nodes: int) -> Memos:
        return np.empty((nodes, 0), np.uint8)

    def place(self, board: Board, memos: Memos, node: int) -> int:
        total = 0
        for cell in range(len(self.costs)):
            total += self.costs[board[cell], cell]
        return total

    def change(self, board: Board, slide: Slide, memos: Memos, parent: int, child: int) -> int:
        return int(self.costs[slide.tile, slide.target] - self.costs[slide.tile, slide.source])


class LinearConflict(NamedTuple):
    """Manhattan distance, plus two moves for each tile that must leave its line to let others by.

    The lines are the rows, then the columns. Of the tiles that are in their goal line, those that
    can stay form an increasing run, so the fewest that must leave are all but the longest such run.
    (Two moves for each pair in conflict would overestimate: one tile can make way for several.)
    """

    distances: TileCosts
    line_cells: NDArray[np.uint8]  # By line and place in the line.
    line_sizes: NDArray[np.uint8]
    goal_places: NDArray[np.uint64]  # By line and tile: one bit, or 0 if it belongs elsewhere.
    lines_through: NDArray[np.uint8]  # By cell: its row and its column.
    goal_lines: NDArray[np.uint8]  # By tile: its goal's row and column.

    def memos(self, nodes: int) -> Memos:
        return self.distances.memos(nodes)

    def place(self, board: Board, memos: Memos, node: int) -> int:
        total = place(self.distances, board, memos, node)
        for line in range(len(self.line_sizes)):
            run_ends = np.uint64(0)
            for at in range(self.line_sizes[line]):
                goal_place = self.goal_places[line, board[self.line_cells[line, at]]]
                run_ends, leaves = _extend_runs(run_ends, goal_place)
                total += 2 * leaves
        return total

    def change(self, board: Board, slide: Slide, memos: Memos, parent: int, child: int) -> int:
        step = change(self.distances, board, slide, memos, parent, child)
        # Tiles keep their order along the slide, so only the tile's goal line across it matters.
        across = np.uint8(
            self.lines_through[slide.source, 0] == self.lines_through[slide.target, 0]
        )
        line = self.goal_lines[slide.tile, across]
        cell = slide.target if step < 0 else slide.source
        if self.lines_through[cell, across] != line:
            return step
        return -step if _adds_a_conflict(self, board, line, slide.tile, cell) else step


@inline
def _extend_runs(run_ends: np.uint64, goal_place: np.uint64) -> tuple[np.uint64, bool]:
    """Patience sorting on bits: the runs' new ends, and whether the longest failed to grow."""
    later = run_ends & ~(goal_place - np.uint64(1))
    return (later & (later - np.uint64(1))) | (run_ends ^ later) | goal_place, bool(later)


@inline
def _adds_a_conflict(lines: LinearConflict, board: Board, line: int, tile: int, cell: int) -> bool:
    """Whether one more tile must leave the line with this tile in this cell than without it."""
    ends_with = ends_without = np.uint64(0)
    extra = 0
    for at in range(lines.line_sizes[line]):
        here = lines.line_cells[line, at]
        other = np.uint64(0) if here == cell else lines.goal_places[line, board[here]]
        own = lines.goal_places[line, tile] if here == cell else other
        ends_with, leaves_with = _extend_runs(ends_with, own)
        ends_without, leaves_without = _extend_runs(ends_without, other)
        extra += leaves_with - leaves_without
    return extra > 0


def goal_offsets(puzzle: Puzzle) -> NDArray[np.int32]:
    """Rows and columns (axis 0) between each tile's goal (axis 1) and each cell (axis 2)."""
    positions = np.indices(puzzle.shape, np.int32).reshape(2, -1)
    goals = positions[:, puzzle.goal_board.argsort()]
    offsets: NDArray[np.int32] = np.abs(goals[:, :, np.newaxis] - positions[:, np.newaxis])
    offsets[:, 0] = 0
    return np.ascontiguousarray(offsets)


def misplaced(puzzle: Puzzle) -> TileCosts:
    """The exact length if a tile could jump to any cell."""
    return TileCosts(manhattan(puzzle).costs.clip(max=1))


def manhattan(puzzle: Puzzle) -> TileCosts:
    """The exact length if a tile could slide through other tiles."""
    return TileCosts(goal_offsets(puzzle).sum(axis=0, dtype=np.int32))


def linear_conflict(puzzle: Puzzle) -> LinearConflict:
    rows, columns = puzzle.shape
    grid = np.arange(puzzle.shape.cells).reshape(rows, columns)
    lines = [*grid, *grid.T]
    line_cells = np.zeros((len(lines), max(rows, columns)), np.uint8)
    goal_places = np.zeros((len(lines), grid.size), np.uint64)
    for line, cells in enumerate(lines):
        line_cells[line, : len(cells)] = cells
        # In a longer line the last tiles are taken to be in nobody's way, which stays admissible.
        tiles = puzzle.goal_board[cells[:_PLACES_IN_A_WORD]]
        goal_places[line, tiles] = np.uint64(1) << np.arange(len(tiles), dtype=np.uint64)
    goal_places[:, 0] = 0
    lines_through = np.stack([grid // columns, rows + grid % columns], axis=-1).reshape(-1, 2)
    return LinearConflict(
        manhattan(puzzle),
        line_cells,
        np.array([len(cells) for cells in lines], np.uint8),
        goal_places,
        lines_through.astype(np.uint8),
        lines_through[puzzle.goal_board.argsort()].astype(np.uint8),
    )
