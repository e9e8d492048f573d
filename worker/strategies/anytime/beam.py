"""Beam search: breadth first, but each layer keeps only its most promising nodes."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tilesweep.shared.boards.puzzle import Puzzle
from tilesweep.shared.boards.shape import Boards
from tilesweep.shared.boards.sweeps import random_words
from tilesweep.worker.budget import WITHIN_BUDGET, Budget, spending
from tilesweep.worker.native import clock, inline, kernel
from tilesweep.worker.strategies.anytime.construction import Path
from tilesweep.worker.strategies.batches import Turns, next_poll
from tilesweep.worker.strategies.grid import (
    NO_TURN,
    Grid,
    cell_of,
    copy_board,
    first_turn,
    onward,
    undoing,
)
from tilesweep.worker.strategies.heuristics import (
    Board,
    LinearConflict,
    Memos,
    Slide,
    TileCosts,
    change,
    goal_offsets,
    place,
)

_NODE = np.dtype(
    [
        ("fingerprint", "<i8"),
        ("score", "<i4"),
        ("handicap", "<i4"),  # What counts of its lag behind the layer's best score.
        ("origin", "<i4"),  # Its parent's place in the layer before, times 4, plus the turn taken.
        ("estimate", "<i2"),
        ("blank", "u1"),
        ("came_by", "u1"),
    ],
    align=True,
)
_HANDICAPS_TOLD_APART = 1024
_FEWEST_SEEN = 2**14
_SEEN_A_NODE = 8
_STALLED_LAYERS = 64  # And one for each cell: a beam that gains nothing for so long gives up.


class Guide(NamedTuple):
    """Scores a node, lower being better: its tile costs plus a multiple of its estimate."""

    costs: TileCosts
    estimate_weight: int
    # On a large board the best nodes soon all have the blank among finished tiles, where no move
    # helps. So a node is forgiven this many sixteenths of the lag of the best node whose blank is
    # in the same cell, which keeps blanks at work all over the board.
    spread: int

    @classmethod
    def of(cls, puzzle: Puzzle, estimate_weight: int) -> "Guide":
        """Squared distances bring far tiles in first, while they can share moves with others."""
        rows, columns = goal_offsets(puzzle)
        costs = TileCosts((rows + columns) ** 2 + rows**2 + columns**2)
        return cls(costs, estimate_weight, 15 if sum(puzzle.shape) > 14 else 0)


class Beam(NamedTuple):
    grid: Grid
    estimator: LinearConflict
    memos: Memos
    keys: NDArray[np.int64]  # By tile and cell. A fingerprint is the XOR of a board's keys.
    boards: Boards  # Those of even layers, then those of odd ones; padded to whole words.
    words: NDArray[np.uint64]  # The same memory, eight cells at a time.
    layer: NDArray[np.void]
    children: NDArray[np.void]
    origins: NDArray[np.int32]  # By depth and place in the layer.
    seen: NDArray[np.int32]  # Recent fingerprints. A lost one costs a duplicate, no more.
    leaders: NDArray[np.int32]  # By the blank's cell: the best score of a child.
    tally: NDArray[np.int32]  # Children by handicap.

    @classmethod
    def within(cls, memory: int, puzzle: Puzzle, estimator: LinearConflict) -> "Beam":
        """Half of the memory is for two layers, and half for the origins of all."""
        cells = puzzle.shape.cells
        padded = -(-cells // 8) * 8
        width = max(memory // 2 // _place_bytes(padded), 2)
        boards = np.zeros((2 * width, padded), np.uint8)
        keys = random_words(0, np.arange(cells**2, dtype=np.uint64))
        return cls(
            Grid.of(puzzle),
            estimator,
            estimator.memos(1),
            keys.view(np.int64).reshape(cells, cells),
            boards,
            boards.view(np.uint64),
            np.empty(width, _NODE),
            np.empty(3 * width + 1, _NODE),
            np.empty(memory // 2 // 4, np.int32),
            np.empty(_seen_size(width), np.int32),
            np.empty(cells, np.int32),
            np.empty(_HANDICAPS_TOLD_APART, np.int32),
        )

    def widest(self, longest: int) -> int:
        """The widest beam that fits, for solutions of up to this length."""
        return min(len(self.layer), len(self.origins) // (longest + 1))

    def bytes_used(self, depth: int) -> int:
        return len(self.layer) * (
            _place_bytes(self.boards.shape[1]) + depth * self.origins.itemsize
        )

    def narrowed(self, width: int) -> "Beam":
        """A beam of this width in the same memory, with nothing seen yet."""
        seen = self.seen[: _seen_size(width)]
        seen.fill(0)
        return self._replace(layer=self.layer[:width], seen=seen)


def _place_bytes(padded: int) -> int:
    """For one unit of width: two boards, a node and its three children, and marks in `seen`."""
    return 2 * padded + 4 * _NODE.itemsize + 8 * _SEEN_A_NODE


def _seen_size(width: int) -> int:
    return max(1 << (_SEEN_A_NODE * width).bit_length(), _FEWEST_SEEN)


@kernel
def search_beam(
    beam: Beam,
    guide: Guide,
    board: Board,
    longest: int,
    budget: Budget,
    turns: Turns,
) -> Path:
    """Look for a solution of up to `longest` moves, until the beam stops getting closer.

    `board` becomes the most promising board reached, which may be the goal, and `turns` the way to
    it.
    """
    copy_board(beam.grid, board, beam.boards[0])
    root, width = beam.layer[0], len(beam.layer)
    root["fingerprint"], root["score"], root["came_by"] = 0, 0, NO_TURN
    root["estimate"], root["blank"] = place(beam.estimator, board, beam.memos, 0), cell_of(board, 0)
    best_score = best_depth = best_at = depth = generated = expanded = poll = 0
    state, size, solved, started = WITHIN_BUDGET, 1, False, clock()
    while size and not solved and depth <= best_depth + _STALLED_LAYERS + len(board):
        count, first = 0, width * (depth & 1)
        for at in range(size):
            if generated >= poll:
                state, poll = spending(budget, generated, started), next_poll(budget, generated)
            if state != WITHIN_BUDGET:
                count = 0
                break
            parent, spare = beam.boards[first + at], longest - depth - 1
            count, generated = _add_children(beam, guide, parent, at, spare, count, generated)
            expanded += 1
        size = _keep_best(beam, guide, count, depth)
        depth += 1
        for at in range(size):
            if beam.layer[at]["score"] < best_score:
                best_score, best_depth, best_at = beam.layer[at]["score"], depth, at
                solved = beam.layer[at]["estimate"] == 0
        if best_depth == depth:
            copy_board(beam.grid, beam.boards[width * (depth & 1) + best_at], board)
    _trace(beam, best_at, best_depth, turns)
    return Path(best_depth, generated, expanded)


@inline
def _add_children(
    beam: Beam, guide: Guide, board: Board, parent: int, spare: int, count: int, generated: int
) -> tuple[int, int]:
    """Append the children that are new and may reach the goal in `spare` more moves."""
    node = beam.layer[parent]
    choices = onward(beam.grid, node["blank"], node["came_by"])
    while choices:
        turn = first_turn(choices)
        choices &= choices - 1
        cell = beam.grid.steps[node["blank"], turn]
        slide = Slide(board[cell], cell, node["blank"])
        step = change(beam.estimator, board, slide, beam.memos, 0, 0)
        cost = change(guide.costs, board, slide, beam.memos, 0, 0) + guide.estimate_weight * step
        keys = beam.keys[slide.tile]
        fingerprint = node["fingerprint"] ^ keys[slide.source] ^ keys[slide.target]

        child = beam.children[count]
        child["fingerprint"], child["score"] = fingerprint, node["score"] + cost
        child["origin"], child["estimate"] = 4 * parent + turn, node["estimate"] + step
        child["blank"], child["came_by"] = cell, turn
        slot, mark = fingerprint & (len(beam.seen) - 1), fingerprint >> 32
        count += (beam.seen[slot] != mark) & (child["estimate"] <= spare)
        beam.seen[slot] = mark
        generated += 1
    return count, generated


@inline
def _keep_best(beam: Beam, guide: Guide, count: int, depth: int) -> int:
    """Make the next layer of the children with the lowest handicaps. Returns its size."""
    width, size = len(beam.layer), 0
    worst, ties = _cut_off(beam, guide, count)
    old, new = width * (depth & 1), width * (~depth & 1)
    for at in range(count):
        child = beam.children[at]
        if child["handicap"] >= worst:
            if not ties or child["handicap"] > worst:
                continue
            ties -= 1
        parent = old + (child["origin"] >> 2)
        for word in range(beam.words.shape[1]):
            beam.words[new + size, word] = beam.words[parent, word]
        board, blank = beam.boards[new + size], child["blank"]
        board[beam.grid.steps[blank, undoing(child["came_by"])]] = beam.boards[parent, blank]
        board[blank] = 0
        beam.layer[size] = child
        beam.origins[depth * width + size] = child["origin"]
        size += 1
    return size


@inline
def _cut_off(beam: Beam, guide: Guide, count: int) -> tuple[int, int]:
    """Set handicaps. Returns the worst to keep, and for how many with that there is room."""
    best, tally, room = 2**31, beam.tally, len(beam.layer)
    for cell in range(len(beam.leaders)):
        beam.leaders[cell] = 0x7FFF_FFFF
    for at in range(count):
        child = beam.children[at]
        beam.leaders[child["blank"]] = min(beam.leaders[child["blank"]], child["score"])
        best = min(best, child["score"])
    for above in range(len(tally)):
        tally[above] = 0
    for at in range(count):
        child = beam.children[at]
        forgiven = guide.spread * (beam.leaders[child["blank"]] - best) >> 4
        child["handicap"] = min(child["score"] - best - forgiven, len(tally) - 1)
        tally[child["handicap"]] += 1
    above = 0
    while above < len(tally) - 1 and tally[above] < room:
        room -= tally[above]
        above += 1
    return above, room


@inline
def _trace(beam: Beam, at: int, length: int, turns: Turns) -> None:
    for depth in range(length - 1, -1, -1):
        origin = beam.origins[depth * len(beam.layer) + at]
        at, turns[depth] = origin >> 2, origin & 3
