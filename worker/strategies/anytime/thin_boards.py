"""Long, thin boards, where most of the moves take tiles along the board and past one another.

A board is seen with its long side across, so that it has a few lanes and many stations. A tile that
travels alone costs five moves a station, since the blank has to go round it. A train of tiles in
one lane costs about two moves a tile: the blank pulls them all, and returns in another lane.

    . a b c _ .      the blank has pulled a, b and c one station to the left
    . . . . . .      and goes back along here
"""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from tilesweep.shared.boards.puzzle import Puzzle
from tilesweep.shared.options import MOST_MOVES
from tilesweep.worker.strategies.batches import Turns
from tilesweep.worker.strategies.grid import MOVE_ORDER
from tilesweep.worker.strategies.heuristics import Board, goal_offsets

# Longer sections make longer trains, and leave more to be sorted within each.
_SECTION_STATIONS = 8


def is_thin(puzzle: Puzzle) -> bool:
    lanes, stations = sorted(puzzle.shape)
    return stations > _SECTION_STATIONS and stations >= 2 * lanes


def least_length(puzzle: Puzzle, board: Board) -> int:
    """A lower bound that counts how often tiles must pass one another.

    With the tiles listed station by station, a change of lane keeps their order, and a move along
    the board takes one tile past `lanes - 1` others.
    """
    tiles, goal = (_by_station(puzzle, each).ravel() for each in (board, puzzle.goal_board))
    places = goal.argsort()[tiles[tiles > 0]]
    inversions = np.count_nonzero(np.triu(places[:, np.newaxis] > places))
    offsets = goal_offsets(puzzle)[:, board, np.arange(len(board))].sum(axis=1)
    across, along = offsets if _is_wide(puzzle) else offsets[::-1]
    return int(across + max(along, -(-inversions // (min(puzzle.shape) - 1))))


def gather(puzzle: Puzzle, board: Board, turns: Turns) -> tuple[Board, int]:
    """Bring each tile into its goal's section. Returns the board reached and the turns written."""
    shuttle = _Shuttle(puzzle, board)
    taken = [MOVE_ORDER.index(move) for move in islice(shuttle.moves(), MOST_MOVES + 1)]
    turns[: len(taken)] = taken
    reached = np.empty_like(board)
    _by_station(puzzle, reached)[:] = shuttle.stations
    return reached, len(taken)


class _Shuttle:
    """Fills one section after another. Tiles are `wanted` if their goals lie before `_end`."""

    def __init__(self, puzzle: Puzzle, board: Board) -> None:
        stations = _by_station(puzzle, board)
        self.stations: list[list[int]] = stations.tolist()
        self._at, self._lane = np.argwhere(stations == 0)[0].tolist()  # The blank's.
        homes = _by_station(puzzle, puzzle.goal_board).ravel().argsort() // stations.shape[1]
        self._homes = [len(stations), *homes[1:].tolist()]  # The blank is never wanted.
        self._along, self._across = ("lr", "ud") if _is_wide(puzzle) else ("ud", "lr")
        self._end = 0

    def moves(self) -> Iterator[str]:
        for end in range(_SECTION_STATIONS, len(self.stations), _SECTION_STATIONS):
            self._end = end
            yield from self._fill()

    def _fill(self) -> Iterator[str]:
        """Lap by lap, pull the farthest train one station nearer. It grows by those it meets."""
        front = 0  # The first station with room for a wanted tile.
        while True:
            while all(self._wanted(front)):
                front += 1
            if (last := self._last_wanted()) <= front:
                return
            while self._at > front and (self._at > last or any(self._wanted(self._at))):
                yield from self._step(outwards=False)
            for _ in range(self._at, self._last_wanted()):
                yield from self._step(outwards=True)

    def _wanted(self, station: int) -> list[bool]:
        return [self._homes[tile] < self._end for tile in self.stations[station]]

    def _last_wanted(self) -> int:
        return next(at for at in reversed(range(len(self.stations))) if any(self._wanted(at)))

    def _step(self, outwards: bool) -> Iterator[str]:
        """Go to the next station: outwards past a wanted tile, and back past any other."""
        here, ahead = self._at, self._at + (1 if outwards else -1)
        wanted, start = self._wanted(ahead), self._lane
        lane = min(range(len(wanted)), key=lambda at: (wanted[at] != outwards, abs(at - start)))
        del self.stations[here][start]
        self.stations[here].insert(lane, self.stations[ahead][lane])
        self.stations[ahead][lane] = 0
        self._at, self._lane = ahead, lane
        yield from self._across[lane > start] * abs(lane - start) + self._along[outwards]


def _is_wide(puzzle: Puzzle) -> bool:
    return puzzle.shape.columns > puzzle.shape.rows


def _by_station(puzzle: Puzzle, board: Board) -> Board:
    """A view of the board, by station and lane."""
    grid = board.reshape(puzzle.shape)
    return grid.T if _is_wide(puzzle) else grid
