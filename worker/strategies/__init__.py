"""The search strategies that users name, as a few engines that differ in their parameters."""

from tilesweep.shared.boards.puzzle import Puzzle
from tilesweep.worker.engine import ProvingEngine
from tilesweep.worker.strategies.depth_first import DepthFirstEngine
from tilesweep.worker.strategies.heuristics import linear_conflict


def shallow_engine(puzzle: Puzzle) -> ProvingEngine:
    """IDA* with linear conflict: optimal on any shape, with no tables to wait for."""
    return DepthFirstEngine(puzzle, linear_conflict(puzzle))
