"""How a strategy searches, in the terms that someone needs to reproduce its node counts."""

import math
from typing import NamedTuple

from tilesweep.shared.boards.moves import LETTERS
from tilesweep.shared.boards.puzzle import Puzzle
from tilesweep.shared.options import DEFAULT_WEIGHT, SolveOptions
from tilesweep.shared.vocabulary import INFORMED, Algorithm, Heuristic
from tilesweep.worker.patterns.numbering import MOST_TABLE_CELLS
from tilesweep.worker.patterns.partitions import Partition, default_partitions, parse_partition
from tilesweep.worker.strategies.grid import MOVE_ORDER

_PRUNING = {
    Algorithm.AUTO: "duplicate move strings",
    Algorithm.ANYTIME: "parent, recent boards",
    **dict.fromkeys((Algorithm.DLS, Algorithm.IDDFS, Algorithm.IDASTAR), "parent"),
}


class Method(NamedTuple):
    algorithm: str
    heuristic: str | None
    weight: float | None
    depth_limit: int | None
    node_limit: int | None
    time_limit: float | None
    move_order: str
    pruning: str
    mirroring: bool
    partition: str | None  # Several, of which the largest sum counts, are joined by ` | `.


def method_of(puzzle: Puzzle, options: SolveOptions) -> Method:
    algorithm, is_auto = options.algorithm, options.algorithm is Algorithm.AUTO
    if is_auto and puzzle.shape.cells > MOST_TABLE_CELLS:
        return method_of(puzzle, options.model_copy(update={"algorithm": Algorithm.IDASTAR}))
    heuristic = options.chosen_heuristic if algorithm in INFORMED else None
    heuristic = Heuristic.PDB if is_auto else heuristic
    partitions = []
    if options.partition is not None:
        partitions = [parse_partition(puzzle, options.partition)]
    elif heuristic is Heuristic.PDB:
        partitions = default_partitions(puzzle)
    seconds = options.seconds_for(puzzle.shape.cells)
    return Method(
        algorithm.value,
        heuristic and heuristic.value,
        (options.weight or DEFAULT_WEIGHT) if algorithm is Algorithm.WEIGHTED else None,
        options.depth_limit,
        options.node_limit,
        seconds if math.isfinite(seconds) else None,
        LETTERS if is_auto else MOVE_ORDER,
        _PRUNING.get(algorithm, "parent, closed list"),
        len(partitions) == 2 and puzzle.shape.rows == puzzle.shape.columns,
        " | ".join(_spelled(puzzle, partition) for partition in partitions) or None,
    )


def _spelled(puzzle: Puzzle, partition: Partition) -> str:
    patterns = sorted(sorted(puzzle.goal[home] for home in homes) for homes in partition)
    return "/".join(" ".join(map(str, tiles)) for tiles in patterns)
