"""The Python function `compare`."""

from collections.abc import Iterable
from typing import Any

from tilesweep.services.cli.display import Display
from tilesweep.services.compare.comparison import Comparison
from tilesweep.services.compare.contenders import read_contenders
from tilesweep.services.compare.trials import run_comparison
from tilesweep.services.reading import ReadOptions, pages_of


def compare(
    boards: Any,
    algorithm: Iterable[str] | str | None = None,
    *,
    shape: str | None = None,
    goal: Any = None,
    order: str | None = None,
    heuristic: str | None = None,
    partition: str | None = None,
    weight: float | None = None,
    depth_limit: int | None = None,
    time_limit: float | None = None,
    node_limit: int | None = None,
    by_length: bool = False,
    progress: bool = False,
) -> Comparison:
    """Run strategies, such as `["bfs", "astar:manhattan"]`, on the same boards."""
    contenders = read_contenders(
        [algorithm] if isinstance(algorithm, str) else algorithm,
        heuristic=heuristic,
        partition=partition,
        weight=weight,
        depth_limit=depth_limit,
        time_limit=time_limit,
        node_limit=node_limit,
    )
    pages = pages_of(boards, ReadOptions(shape, goal, order))
    with Display(quiet=not progress) as display:
        return run_comparison(pages, contenders, by_length, display)
