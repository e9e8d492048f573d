"""Which engine, with which parameters, each strategy and heuristic that users name is."""

from collections.abc import Callable

from tilesweep.shared.boards.puzzle import Puzzle
from tilesweep.shared.options import DEFAULT_WEIGHT, MOST_MOVES, SolveOptions
from tilesweep.shared.settings import load_settings
from tilesweep.shared.vocabulary import Algorithm, Heuristic
from tilesweep.worker.patterns.database import is_built, load_database
from tilesweep.worker.patterns.numbering import MOST_TABLE_CELLS
from tilesweep.worker.patterns.store import OnBuild
from tilesweep.worker.strategies.anytime.engine import AnytimeEngine
from tilesweep.worker.strategies.batches import MeasuringEngine
from tilesweep.worker.strategies.best_first import (
    A_STAR,
    GREEDY,
    NEWEST_FIRST,
    UNIFORM_COST,
    best_first_engine,
)
from tilesweep.worker.strategies.breadth_first import breadth_first_engine
from tilesweep.worker.strategies.depth_first import DepthFirstEngine
from tilesweep.worker.strategies.heuristics import Estimator, linear_conflict, manhattan, misplaced
from tilesweep.worker.strategies.pattern_sums import PatternSums

_WITHOUT_TABLES: dict[Heuristic, Callable[[Puzzle], Estimator]] = {
    Heuristic.MISPLACED: misplaced,
    Heuristic.MANHATTAN: manhattan,
    Heuristic.LINEAR_CONFLICT: linear_conflict,
}


def build_engine(
    puzzle: Puzzle, options: SolveOptions, on_build: OnBuild | None
) -> MeasuringEngine:
    memory = int(load_settings().search_memory)
    depth_limit = MOST_MOVES if options.depth_limit is None else options.depth_limit

    def estimator() -> Estimator:
        return build_estimator(puzzle, options, on_build)

    match options.algorithm:
        case Algorithm.BFS:
            return breadth_first_engine(puzzle, both_ways=False, memory=memory)
        case Algorithm.BIDIRECTIONAL:
            return breadth_first_engine(puzzle, both_ways=True, memory=memory)
        case Algorithm.DLS:
            return DepthFirstEngine(puzzle, None, depth_limit, deepens=False)
        case Algorithm.IDDFS:
            return DepthFirstEngine(puzzle, None, depth_limit)
        case Algorithm.IDASTAR:
            return DepthFirstEngine(puzzle, estimator(), depth_limit)
        case Algorithm.UCS:  # The blind count misplaced tiles only to know the goal.
            return best_first_engine(puzzle, misplaced(puzzle), UNIFORM_COST, memory)
        case Algorithm.DFS:
            return best_first_engine(puzzle, misplaced(puzzle), NEWEST_FIRST, memory)
        case Algorithm.GREEDY:
            return best_first_engine(puzzle, estimator(), GREEDY, memory)
        case Algorithm.ASTAR:
            return best_first_engine(puzzle, estimator(), A_STAR, memory)
        case Algorithm.WEIGHTED:
            ordering = A_STAR._replace(weight=options.weight or DEFAULT_WEIGHT)
            return best_first_engine(puzzle, estimator(), ordering, memory)
        case Algorithm.ANYTIME:
            return AnytimeEngine(puzzle, _strongest_at_hand(puzzle), memory)
        case Algorithm.AUTO:
            raise ValueError("auto is the tuned search, and no strategy of this package")


def build_estimator(
    puzzle: Puzzle, options: SolveOptions, on_build: OnBuild | None = None
) -> Estimator:
    if options.chosen_heuristic is Heuristic.PDB:
        return PatternSums.of(load_database(puzzle, options.partition, on_build))
    return _WITHOUT_TABLES[options.chosen_heuristic](puzzle)


def _strongest_at_hand(puzzle: Puzzle) -> Estimator:
    if puzzle.shape.cells <= MOST_TABLE_CELLS and is_built(puzzle):
        return PatternSums.of(load_database(puzzle))
    return linear_conflict(puzzle)
