"""Sweeps: numbered solvable boards that any machine can generate from a few numbers."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from tilesweep.shared.boards.puzzle import Puzzle
from tilesweep.shared.boards.ranks import from_lehmer_digits, rank_dtype, unrank
from tilesweep.shared.boards.shape import MOST_CELLS, Boards
from tilesweep.shared.errors import InputError, TooLargeError

MOST_BOARDS = 2**48
_STRIDE = np.uint64(0x9E3779B97F4A7C15)


def random_words(seed: int, counters: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """SplitMix64 at each counter. Spelled out because NumPy's streams may change by release."""
    return _mix(counters * _STRIDE + _first_state(seed))


@lru_cache(maxsize=16)
def _first_state(seed: int) -> NDArray[np.uint64]:
    return _mix(np.array([seed], np.uint64)) + _STRIDE


def _mix(words: NDArray[np.uint64]) -> NDArray[np.uint64]:
    words = (words ^ words >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    words = (words ^ words >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return words ^ words >> np.uint64(31)


@dataclass(frozen=True)
class RandomSweep:
    """Boards uniform over the solvable ones. Board i depends on the seed and i alone."""

    puzzle: Puzzle
    size: int
    seed: int = 0

    def __post_init__(self) -> None:
        _check_size(self.size)
        if not 0 <= self.seed < 2**64:
            raise InputError(f"--seed is from 0 to 2^64 - 1, not {self.seed}")

    def boards(self, start: int, stop: int) -> Boards:
        cells = self.puzzle.shape.cells
        cell = np.arange(cells, dtype=np.uint64)[:, np.newaxis]
        counters = np.arange(start, stop, dtype=np.uint64) * np.uint64(MOST_CELLS) + cell
        digits = random_words(self.seed, counters) % (np.uint64(cells) - cell)
        boards = from_lehmer_digits(digits.astype(np.uint8))
        # Exchanging tiles 1 and 2 pairs each unsolvable board with one solvable board.
        exchange = ~self.puzzle.solvable(boards)[:, np.newaxis] & ((boards == 1) | (boards == 2))
        boards[exchange] ^= 3
        return boards


@dataclass(frozen=True)
class RankSweep:
    """The solvable boards whose rank is from `first` up to but excluding `end`, in rank order.

    Ranks 6k to 6k + 5 arrange the last three cells in every way. At least two of those hold
    tiles, and exchanging two tiles flips solvability, so exactly three of the six are solvable.
    That numbers the solvable boards without listing them.
    """

    puzzle: Puzzle
    first: int
    end: int

    def __post_init__(self) -> None:
        ranks = math.factorial(self.puzzle.shape.cells)
        if not 0 <= self.first <= self.end <= ranks:
            raise InputError(f"--ranks A:B needs 0 <= A <= B <= {ranks} for {self.puzzle.shape}")
        _check_size(self.size)

    @classmethod
    def whole(cls, puzzle: Puzzle) -> "RankSweep":
        return cls(puzzle, 0, math.factorial(puzzle.shape.cells))

    @property
    def size(self) -> int:
        return self._solvable_below(self.end) - self._solvable_below(self.first)

    def boards(self, start: int, stop: int) -> Boards:
        group, skipped = divmod(self._solvable_below(self.first) + start, 3)
        wanted = skipped + stop - start
        boards = self._ranked(6 * group, 6 * -(-wanted // 3))
        return boards[self.puzzle.solvable(boards)][skipped:wanted]

    def _solvable_below(self, end: int) -> int:
        group, rest = divmod(end, 6)
        return 3 * group + int(self.puzzle.solvable(self._ranked(6 * group, rest)).sum())

    def _ranked(self, first: int, count: int) -> Boards:
        cells = self.puzzle.shape.cells
        return unrank(np.arange(count).astype(rank_dtype(cells)) + first, cells)


Sweep: TypeAlias = RandomSweep | RankSweep


def _check_size(size: int) -> None:
    if size < 0:
        raise InputError(f"a sweep cannot have {size} boards")
    if size > MOST_BOARDS:
        raise TooLargeError(f"a sweep has at most {MOST_BOARDS:,} boards, and this has {size:,}")
