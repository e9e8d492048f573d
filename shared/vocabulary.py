"""The words that users choose from. Free of heavy imports, so that `--help` stays quick."""

from enum import IntEnum, StrEnum
from typing import TypeVar

from tilesweep.shared.errors import InputError

DEFAULT_GOAL = "blank-last"
COMPARE_NODE_LIMIT = 10_000_000  # So that a weak heuristic cannot hang a comparison.
MOST_WORKERS = 1024  # On one machine.


class Status(IntEnum):
    """How a row ended. The numbers are stored, so they never change."""

    PENDING = 0  # Not decided yet; no finished row has it.
    SOLVED = 1
    UNSOLVABLE = 2
    UNPROVEN = 3
    LIMIT = 4
    INVALID = 5
    FAILED = 6
    MISSING = 7

    @property
    def word(self) -> str:
        return self.name.lower()


class Algorithm(StrEnum):
    AUTO = "auto"
    ASTAR = "astar"
    IDASTAR = "idastar"
    BFS = "bfs"
    UCS = "ucs"
    DFS = "dfs"
    DLS = "dls"
    IDDFS = "iddfs"
    BIDIRECTIONAL = "bidirectional"
    GREEDY = "greedy"
    WEIGHTED = "weighted"
    ANYTIME = "anytime"


# Those that take a heuristic, and those that do not promise the shortest solution.
INFORMED = (Algorithm.ASTAR, Algorithm.IDASTAR, Algorithm.GREEDY, Algorithm.WEIGHTED)
UNPROVING = (Algorithm.DFS, Algorithm.DLS, Algorithm.GREEDY, Algorithm.WEIGHTED, Algorithm.ANYTIME)


class Heuristic(StrEnum):
    PDB = "pdb"
    LINEAR_CONFLICT = "linear-conflict"
    MANHATTAN = "manhattan"
    MISPLACED = "misplaced"


class Order(StrEnum):
    """What a list of numbers means."""

    TILE_AT_CELL = "tile-at-cell"
    CELL_OF_TILE = "cell-of-tile"


class Notation(StrEnum):
    """How moves are written."""

    BLANK = "blank"
    TILE = "tile"
    NUMBERS = "numbers"


class Format(StrEnum):
    TABLE = "table"
    CSV = "csv"
    TSV = "tsv"
    JSONL = "jsonl"
    PARQUET = "parquet"
    NPZ = "npz"
    MOVES = "moves"


Choice = TypeVar("Choice", bound=StrEnum)


def chosen(option: str, word: str, choices: type[Choice]) -> Choice:
    """The choice that a user's word names."""
    if word not in list(choices):
        raise InputError(f"{option} is one of {', '.join(choices)}, not {str(word)[:40]!r}")
    return choices(word)
