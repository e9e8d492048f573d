"""The search strategies that users name, as a few engines that differ in their parameters."""

from typing import TYPE_CHECKING

from tilesweep.shared.boards.puzzle import Puzzle
from tilesweep.shared.options import SolveOptions
from tilesweep.worker.engine import ProvingEngine
from tilesweep.worker.strategies.batches import MeasuringEngine
from tilesweep.worker.strategies.depth_first import DepthFirstEngine
from tilesweep.worker.strategies.heuristics import linear_conflict

if TYPE_CHECKING:
    from tilesweep.worker.patterns.store import OnBuild


def shallow_engine(puzzle: Puzzle) -> ProvingEngine:
    """IDA* with linear conflict: optimal on any shape, with no tables to wait for."""
    return DepthFirstEngine(puzzle, linear_conflict(puzzle))


def engine_for(
    puzzle: Puzzle, options: SolveOptions, on_build: "OnBuild | None" = None
) -> MeasuringEngine:
    """The engine of any algorithm but `auto`."""
    from tilesweep.worker.strategies import catalogue  # `auto` has no need of the other engines.

    return catalogue.build_engine(puzzle, options, on_build)
