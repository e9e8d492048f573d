"""Statistics of a job. They add up the same in whatever order the rows arrive."""

from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from tilesweep.shared.boards.moves import spell
from tilesweep.shared.boards.puzzle import board_text
from tilesweep.shared.vocabulary import Status
from tilesweep.shared.work.answers import Answered

HARDEST_KEPT = 10
_FINAL = {status.word for status in (Status.SOLVED, Status.UNSOLVABLE, Status.UNPROVEN)}

Key = TypeVar("Key")


@dataclass(frozen=True)
class HardBoard:
    row: int  # Counted from 1, as users see it.
    board: str
    shape: str
    goal: str
    length: int
    moves: str
    nodes: int


@dataclass
class Statistics:
    counts: dict[str, int] = field(default_factory=dict)
    cache_hits: int = 0
    histogram: dict[int, int] = field(default_factory=dict)
    nodes: int = 0  # Generated for this job, so a cached answer adds none.
    hardest: list[HardBoard] = field(default_factory=list)  # Longest first, then by row.
    goals: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, answered: Answered) -> "Statistics":
        records = answered.answers.records
        solved = answered.answers.where(Status.SOLVED)
        lengths = records["length"][solved]
        hardest = solved[np.argsort(-lengths, kind="stable")[:HARDEST_KEPT]]
        return cls(
            counts={Status(code).word: n for code, n in _tally(records["status"]).items()},
            cache_hits=int(records["cached"].sum()),
            histogram=_tally(lengths),
            nodes=int(records["nodes"][~records["cached"]].sum()),
            hardest=[_hard_board(answered, at) for at in hardest],
            goals=[answered.puzzle.goal_name],
        )

    @classmethod
    def of_invalid(cls, rows: int) -> "Statistics":
        return cls(counts={Status.INVALID.word: rows} if rows else {})

    def add(self, other: "Statistics") -> None:
        _add_counts(self.counts, other.counts)
        _add_counts(self.histogram, other.histogram)
        self.cache_hits += other.cache_hits
        self.nodes += other.nodes
        hardest = sorted(self.hardest + other.hardest, key=lambda hard: (-hard.length, hard.row))
        self.hardest = hardest[:HARDEST_KEPT]
        # A file may have a goal for every row, so only a few are kept.
        self.goals = sorted({*self.goals, *other.goals})[:HARDEST_KEPT]

    @property
    def done(self) -> int:
        return sum(self.counts.values())

    @property
    def all_final(self) -> bool:
        """Whether every row so far has an answer, which makes the exit status 0."""
        return self.counts.keys() <= _FINAL

    def summary(self, total: int, seconds: float) -> dict[str, Any]:
        """The JSON that users get, for a job of `total` rows that has run for `seconds`."""
        solved = sum(self.histogram.values())
        moves = sum(length * boards for length, boards in self.histogram.items())
        return {
            "total": total,
            "done": self.done,
            "counts": dict(sorted(self.counts.items())),
            "cache_hits": self.cache_hits,
            "histogram": {str(length): n for length, n in sorted(self.histogram.items())},
            "mean_length": moves / solved if solved else None,
            "nodes": self.nodes,
            "seconds": seconds,
            "boards_per_second": self.done / seconds if seconds else 0.0,
            "hardest": [dict(vars(hard)) for hard in self.hardest],
            "goal": ", ".join(self.goals) or None,
        }


def _tally(values: NDArray[np.integer[Any]]) -> dict[int, int]:
    return {value: n for value, n in enumerate(np.bincount(values).tolist()) if n}


def _add_counts(counts: dict[Key, int], more: dict[Key, int]) -> None:
    for key, n in more.items():
        counts[key] = counts.get(key, 0) + n


def _hard_board(answered: Answered, at: int) -> HardBoard:
    record = answered.answers.records[at]
    length = int(record["length"])
    return HardBoard(
        row=int(answered.rows[at]) + 1,
        board=board_text(answered.boards[at]),
        shape=str(answered.puzzle.shape),
        goal=answered.puzzle.goal_name,
        length=length,
        moves=spell(answered.answers.moves[at], length),
        nodes=int(record["nodes"]),
    )
