"""What is known of many boards, as arrays: no Python object for each board."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tilesweep.shared.boards.moves import PackedMoves, packed_width
from tilesweep.shared.boards.puzzle import Puzzle
from tilesweep.shared.boards.shape import Boards
from tilesweep.shared.vocabulary import Status

NO_LENGTH = -1

RECORD = np.dtype(
    [
        ("nodes", "<i8"),
        ("seconds", "<f4"),
        ("length", "<i2"),
        ("lower_bound", "<i2"),
        ("status", "u1"),
        ("cached", "?"),
        ("best_moves", "u1"),  # Bit m is set if the move with code m starts a shortest solution.
    ]
)
_UNDECIDED = np.array([(0, 0, NO_LENGTH, NO_LENGTH, Status.PENDING, False, 0)], RECORD).tobytes()


@dataclass
class Answers:
    """One `RECORD` and one row of packed moves for each board; rare texts by position."""

    records: NDArray[np.void]
    moves: PackedMoves
    messages: dict[int, str] = field(default_factory=dict)
    solutions: dict[int, list[str]] = field(default_factory=dict)  # All shortest, in letters.

    @classmethod
    def pending(cls, count: int, longest: int = 0) -> "Answers":
        """Undecided answers, with room for solutions of `longest` moves."""
        records = np.frombuffer(bytearray(_UNDECIDED * count), RECORD)
        return cls(records, np.zeros((count, packed_width(longest)), np.uint8))

    def __len__(self) -> int:
        return len(self.records)

    def where(self, status: Status) -> NDArray[np.intp]:
        matching: NDArray[np.bool_] = self.records["status"] == status.value
        return matching.nonzero()[0]

    def take(self, positions: NDArray[np.intp]) -> "Answers":
        """A copy of some answers, with no more padding than they need."""
        records = self.records.take(positions)
        width = packed_width(int(records["length"].max(initial=0)))
        return Answers(
            records,
            self.moves[:, :width].take(positions, axis=0),
            _taken(self.messages, positions),
            _taken(self.solutions, positions),
        )

    def put(self, positions: NDArray[np.intp], other: "Answers") -> None:
        """Store `other` at these positions, which are undecided so far."""
        width = other.moves.shape[1]
        if width > self.moves.shape[1]:
            self.moves = np.pad(self.moves, ((0, 0), (0, width - self.moves.shape[1])))
        self.records.put(positions, other.records)
        self.moves[positions, :width] = other.moves
        self.messages.update({int(positions[at]): text for at, text in other.messages.items()})
        self.solutions.update({int(positions[at]): every for at, every in other.solutions.items()})


def _taken(sparse: dict[int, Any], positions: NDArray[np.intp]) -> dict[int, Any]:
    if not sparse:
        return {}
    return {new: sparse[old] for new, old in enumerate(positions.tolist()) if old in sparse}


@dataclass
class Answered:
    """Boards of one puzzle, their row numbers in the job (from 0), and their final answers."""

    puzzle: Puzzle
    rows: NDArray[np.int64]
    boards: Boards
    answers: Answers

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, positions: NDArray[np.intp]) -> "Answered":
        boards = self.boards.take(positions, axis=0)
        return Answered(self.puzzle, self.rows[positions], boards, self.answers.take(positions))
