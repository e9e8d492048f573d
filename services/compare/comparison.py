"""The figures of a comparison. They add up as boards arrive, so its memory does not grow."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from tilesweep.services.compare.contenders import Contender
from tilesweep.services.writing import table_bytes
from tilesweep.shared.boards.puzzle import Puzzle
from tilesweep.shared.vocabulary import Format
from tilesweep.shared.work.answers import NO_LENGTH
from tilesweep.worker.strategies.methods import Method, method_of

# One strategy on one board. What the strategy does not count is NaN.
TRIAL = np.dtype(
    [
        ("status", "u1"),
        ("length", "i2"),
        ("nodes", "i8"),
        ("expanded", "f8"),
        ("peak_bytes", "f8"),
        ("seconds", "f8"),
    ]
)
Trials: TypeAlias = NDArray[np.void]

_SETTINGS = ("shape", "goal", *Method._fields)
_BISECTIONS = 40


def branching_factors(generated: NDArray[Any], lengths: NDArray[Any]) -> NDArray[np.float64]:
    """The b at which a uniform tree as deep as the solution, 1 + b + ... + b^d, has these nodes."""
    depths = lengths.astype(np.float64)
    low, high = np.ones(len(depths)), np.maximum(generated, 2) ** (1 / depths)
    for _ in range(_BISECTIONS):
        middle = np.maximum((low + high) / 2, 1 + 1e-9)
        too_many = (middle ** (depths + 1) - 1) / (middle - 1) > generated
        low, high = np.where(too_many, low, middle), np.where(too_many, middle, high)
    return low


@dataclass
class _Tally:
    """One strategy on one group of boards."""

    boards: int = 0
    solved: int = 0
    judged: int = 0  # Boards whose optimal length is known.
    optimal: int = 0
    # The rest is of the boards that every strategy solved.
    compared: int = 0
    moves: int = 0
    generated: int = 0
    expanded: float = 0.0
    seconds: float = 0.0
    peak_bytes: float = 0.0
    branching: float = 0.0
    branched: int = 0  # A board at its goal has no branching factor.

    def add(self, trials: Trials, optimal: NDArray[np.int16], by_all: NDArray[np.bool_]) -> None:
        self.boards += len(trials)
        self.solved += int(np.count_nonzero(trials["length"] != NO_LENGTH))
        self.judged += int(np.count_nonzero(optimal != NO_LENGTH))
        self.optimal += int(
            np.count_nonzero((trials["length"] == optimal) & (optimal != NO_LENGTH))
        )
        common = trials[by_all]
        self.compared += len(common)
        self.moves += int(common["length"].sum())
        self.generated += int(common["nodes"].sum())
        self.expanded += float(common["expanded"].sum())
        self.seconds += float(common["seconds"].sum())
        self.peak_bytes = float(common["peak_bytes"].max(initial=self.peak_bytes))
        moved = common[common["length"] > 0]
        self.branching += float(branching_factors(moved["nodes"], moved["length"]).sum())
        self.branched += len(moved)

    def figures(self) -> dict[str, Any]:
        has_peak = self.compared and not np.isnan(self.peak_bytes)
        return {
            "boards": self.boards,
            "solved": _mean(self.solved, self.boards, 6),
            "optimal": _mean(self.optimal, self.judged, 6),
            "compared": self.compared,
            "mean_length": _mean(self.moves, self.compared, 2),
            "generated": _mean(self.generated, self.compared, 1),
            "expanded": _mean(self.expanded, self.compared, 1),
            "branching_factor": _mean(self.branching, self.branched, 3),
            "peak_bytes": int(self.peak_bytes) if has_peak else None,
            "seconds": _mean(self.seconds, self.compared, 7),
        }


def _mean(total: float, count: int, decimals: int) -> float | None:
    return round(total / count, decimals) if count and not np.isnan(total) else None


def _percentage(share: float | None) -> str:
    """Beside counts, a share of 1 would pass for one board. Only all of them are 100%."""
    return "" if share is None else f"{share if share == 1 else min(share, 0.999):.1%}"


class Comparison:
    """`rows` has the figures of each strategy, for each puzzle and, if asked, each length."""

    def __init__(self, contenders: list[Contender], by_length: bool) -> None:
        self.boards = 0
        self.unsolvable = self.invalid = 0  # Rows that were left out.
        self.first_fault: str | None = None  # The message of the first invalid row.
        self._contenders, self._by_length = contenders, by_length
        self._tallies: dict[Puzzle, dict[int, list[_Tally]]] = {}

    def leave_out_invalid(self, messages: dict[int, str]) -> None:
        self.invalid += len(messages)
        if messages and self.first_fault is None:
            self.first_fault = messages[min(messages)]

    def add(self, puzzle: Puzzle, trials: Trials, optimal: NDArray[np.int16]) -> None:
        """Count in trials by strategy (axis 0) and board (axis 1)."""
        self.boards += len(optimal)
        by_all = (trials["length"] != NO_LENGTH).all(axis=0)
        groups = optimal if self._by_length else np.zeros_like(optimal)
        tallies = self._tallies.setdefault(puzzle, {})
        for group in np.unique(groups).tolist():
            chosen = groups == group
            of_group = tallies.setdefault(group, [_Tally() for _ in self._contenders])
            for tally, own in zip(of_group, trials, strict=True):
                tally.add(own[chosen], optimal[chosen], by_all[chosen])

    @property
    def rows(self) -> list[dict[str, Any]]:
        rows = []
        for puzzle, groups in self._tallies.items():
            where = {"shape": str(puzzle.shape), "goal": puzzle.goal_name}
            methods = [method_of(puzzle, options)._asdict() for _, options in self._contenders]
            for length in sorted(groups, key=lambda length: (length == NO_LENGTH, length)):
                group = {"length": None if length == NO_LENGTH else length}
                rows += [
                    (group if self._by_length else {})
                    | {"strategy": contender.name, **tally.figures(), **where, **method}
                    for contender, tally, method in zip(
                        self._contenders, groups[length], methods, strict=True
                    )
                ]
        return rows

    def remarks(self) -> Iterator[str]:
        """What a reader of the figures should know about the boards behind them."""
        tallies = [group[0] for groups in self._tallies.values() for group in groups.values()]
        boards, compared = self.boards, sum(tally.compared for tally in tallies)
        if compared < boards:
            yield (
                f"Means are over the {compared:,} of {boards:,} boards that every strategy solved. "
                "For more, raise --node-limit or TILESWEEP_SEARCH_MEMORY, or drop the weakest."
            )
        if unjudged := boards - sum(tally.judged for tally in tallies):
            yield f"Boards of unknown optimal length, left out of `optimal`: {unjudged:,}."
        if self.unsolvable:
            yield f"Unsolvable boards, left out: {self.unsolvable:,}."
        if self.invalid:
            yield f"Invalid rows, left out: {self.invalid:,}. The first: {self.first_fault}"

    def as_dict(self) -> dict[str, Any]:
        return {"rows": self.rows, "unsolvable": self.unsolvable, "invalid": self.invalid}

    def to_arrow(self) -> pa.Table:
        return pa.Table.from_pylist(self.rows)

    def __repr__(self) -> str:
        """The figures, and below them how each strategy searched."""
        table = self.to_arrow()
        for name in ("solved", "optimal"):
            shares = [_percentage(share).rjust(len(name)) for share in table[name].to_pylist()]
            table = table.set_column(table.column_names.index(name), name, pa.array(shares))
        names = [name for name in table.column_names if name not in _SETTINGS]
        figures = table.select(["shape", "goal"] * (len(self._tallies) > 1) + names)
        shown = ["strategy", *(name for name in _SETTINGS if name != "algorithm")]
        methods = table.group_by(shown, use_threads=False).aggregate([])
        parts = (b"".join(table_bytes([part], Format.TABLE)) for part in (figures, methods))
        return b"\n".join(parts).decode()
