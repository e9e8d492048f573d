"""What the engines share: the loop over a batch of boards, and the record of each search."""

from typing import NamedTuple, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tilesweep.shared.boards.moves import MOVES_PER_BYTE, PackedMoves, packed_width
from tilesweep.shared.boards.shape import Boards
from tilesweep.shared.options import MOST_MOVES
from tilesweep.shared.vocabulary import Status
from tilesweep.shared.work.answers import NO_LENGTH, Answers
from tilesweep.worker.budget import INTERRUPTED, Budget, may_start
from tilesweep.worker.engine import Engine
from tilesweep.worker.native import clock, inline, kernel
from tilesweep.worker.strategies.dispatch import method
from tilesweep.worker.strategies.grid import MOVE_OF_TURN

Turns: TypeAlias = NDArray[np.uint8]

# How a search ends, beside the budget's OVER_LIMIT and INTERRUPTED.
FOUND, TOO_DEEP, OUT_OF_MEMORY = range(INTERRUPTED + 1, INTERRUPTED + 4)
TOO_LONG_MESSAGE = f"the solution found has more than {MOST_MOVES:,} moves, the most a row holds"

EFFORT = np.dtype([("expanded", "<i8"), ("peak_bytes", "<i8"), ("ending", "u1")])

_NODES_BETWEEN_POLLS = 8192
_USUAL_LENGTH = 96
_SOLVED, _UNPROVEN, _LIMIT = map(int, (Status.SOLVED, Status.UNPROVEN, Status.LIMIT))


class Finding(NamedTuple):
    ending: int
    length: int  # Of the solution, if one was found.
    lower_bound: int
    generated: int  # Every child, be it a duplicate or cut off, and one for the start.
    expanded: int
    peak_bytes: int


class Search(Protocol):
    """An engine's parameters and working memory, as a named tuple."""

    def run(self, boards: Boards, at: int, budget: Budget, started: float, turns: Turns) -> Finding:
        """Search one of the boards, and leave its solution in `turns`."""


@method
def run(
    search: Search, boards: Boards, at: int, budget: Budget, started: float, turns: Turns
) -> Finding:
    return search.run(boards, at, budget, started, turns)


@inline
def next_poll(budget: Budget, generated: int) -> int:
    """The count of nodes at which to look at the budget again."""
    return min(generated + _NODES_BETWEEN_POLLS, budget.node_limit)


class Measured(NamedTuple):
    answers: Answers
    efforts: NDArray[np.void]  # One `EFFORT` a board.


class MeasuringEngine(Engine, Protocol):
    def measure(self, boards: Boards, budget: Budget) -> Measured:
        """Search, and tell what each board took."""


class StrategyEngine:
    """Runs a `Search` over batches. `messages` word the endings that are the search's own."""

    def __init__(self, search: Search, proves: bool, messages: dict[int, str]) -> None:
        self._search = search
        self._proves = proves
        self._messages = messages
        self._turns = np.empty(MOST_MOVES + 1, np.uint8)

    def search(self, boards: Boards, budget: Budget) -> Answers:
        return self.measure(boards, budget).answers

    def measure(self, boards: Boards, budget: Budget) -> Measured:
        return self._measure(self._search, boards, budget)

    def _measure(self, search: Search, boards: Boards, budget: Budget) -> Measured:
        boards = np.require(boards, np.uint8, ["C", "W"])  # Another kind would compile anew.
        answers = Answers.pending(len(boards), _USUAL_LENGTH)
        records, efforts, turns = answers.records, np.zeros(len(boards), EFFORT), self._turns
        at = 0
        while at < len(boards):
            at = _search_boards(
                search, self._proves, boards, at, budget, turns, records, efforts, answers.moves
            )
            if at < len(boards):
                length = int(records["length"][at])
                width = packed_width(min(2 * length, MOST_MOVES))
                answers.moves = np.pad(answers.moves, ((0, 0), (0, width - answers.moves.shape[1])))
                pack_turns(turns, length, answers.moves[at])
                at += 1
        for ending, message in self._messages.items():
            ended = (efforts["ending"] == ending).nonzero()[0]
            answers.messages.update(dict.fromkeys(ended.tolist(), message))
        return Measured(answers, efforts)


@kernel
def _search_boards(
    search: Search,
    proves: bool,
    boards: Boards,
    first: int,
    budget: Budget,
    turns: Turns,
    records: NDArray[np.void],
    efforts: NDArray[np.void],
    moves: PackedMoves,
) -> int:
    """Returns the count of boards, or early the position of a solution too long for `moves`."""
    for at in range(first, len(boards)):
        started = clock()
        if not may_start(budget, at, started):
            break
        finding = run(search, boards, at, budget, started, turns)
        found = finding.ending == FOUND
        record, effort = records[at], efforts[at]
        record["seconds"] = clock() - started
        record["nodes"] = finding.generated
        record["length"] = finding.length if found else NO_LENGTH
        record["lower_bound"] = finding.length if found and proves else finding.lower_bound
        effort["expanded"] = finding.expanded
        effort["peak_bytes"] = finding.peak_bytes
        effort["ending"] = finding.ending
        if found:
            record["status"] = _SOLVED if proves else _UNPROVEN
            if finding.length > MOVES_PER_BYTE * moves.shape[1]:
                return at
            pack_turns(turns, finding.length, moves[at])
        elif finding.ending != INTERRUPTED:
            record["status"] = _LIMIT
    return len(boards)


@kernel
def pack_turns(turns: Turns, length: int, moves: PackedMoves) -> None:
    for step in range(length):
        moves[step // MOVES_PER_BYTE] |= MOVE_OF_TURN[turns[step]] << 2 * (step % MOVES_PER_BYTE)
