"""The Python functions. They solve in this process; `Client` is the way to the service.

Their other keywords are the solving options: `algorithm`, `heuristic`, `partition`, `weight`,
`depth_limit`, `time_limit`, `node_limit`, `best_moves`, `all_solutions`, `max_solutions`, `cache`.
"""

from collections.abc import Callable
from contextlib import closing
from functools import cache, lru_cache
from typing import Any, Literal, overload

import numpy as np

from tilesweep.services.cli.display import Display
from tilesweep.services.generation import generate_boards, make_sweep
from tilesweep.services.lookup import look_up_pages
from tilesweep.services.modes import Embedded
from tilesweep.services.reading import ReadOptions, pages_of, read_board, read_rank, resolve_puzzle
from tilesweep.services.result import Result
from tilesweep.services.results import Results, statistics_of
from tilesweep.shared.boards.shape import Boards
from tilesweep.shared.cache.local import thread_cache
from tilesweep.shared.errors import InputError
from tilesweep.shared.options import SolveOptions
from tilesweep.shared.work.answers import Answered
from tilesweep.shared.work.pages import sweep_pages

_PLAIN_READING = ReadOptions()
_remembered_options = lru_cache(maxsize=64, typed=True)(SolveOptions.checked)


def solve(
    board: Any,
    *,
    shape: Any = None,
    goal: Any = None,
    order: str | None = None,
    workers: int | None = None,
    **options: Any,
) -> Result:
    """Solve one board: a string, a list, a grid or an array. If it is none, raise `InputError`."""
    is_plain = shape is None and goal is None and order is None
    reading = _PLAIN_READING if is_plain else ReadOptions(shape, goal, order)
    puzzle, boards = read_board(board, reading)
    try:
        checked = _remembered_options(**options)
    except TypeError:  # An unhashable value, for which `checked` has a better message.
        checked = SolveOptions.checked(**options)
    return Result(_board_solver()(puzzle, boards, checked, workers), options=checked)


@cache
def _board_solver() -> Callable[..., Answered]:
    """Imported late so that lookups never load Numba, and once, as even that takes time."""
    from tilesweep.services.embedded import solve_board

    return solve_board


def solve_many(
    boards: Any,
    *,
    shape: Any = None,
    goal: Any = None,
    order: str | None = None,
    header: bool | None = None,
    workers: int | None = None,
    progress: bool = False,
    **options: Any,
) -> Results:
    """Solve an array, a table, a file or any iterable of boards. A bad one is an `invalid` row."""
    pages = pages_of(boards, ReadOptions(shape, goal, order, header=header))
    checked = SolveOptions.checked(**options)
    with Display(quiet=not progress) as display:
        return Results(Embedded(workers).solve(pages, checked, display), checked)


@overload
def sweep(shape: Any, *, stats_only: Literal[True], **options: Any) -> dict[str, Any]: ...
@overload
def sweep(shape: Any, *, stats_only: Literal[False] = False, **options: Any) -> Results: ...
def sweep(
    shape: Any,
    *,
    random: int | None = None,
    seed: int = 0,
    ranks: str | range | tuple[int, int] | None = None,
    all: bool = False,
    goal: Any = None,
    stats_only: bool = False,
    workers: int | None = None,
    progress: bool = False,
    **options: Any,
) -> Results | dict[str, Any]:
    """Solve generated boards. With `stats_only`, keep no rows and return the statistics."""
    boards = make_sweep(shape, goal, random, seed, ranks, all)
    checked = SolveOptions.checked(**options)
    with Display(quiet=not progress) as display:
        display.total = boards.size
        with closing(Embedded(workers).solve(sweep_pages(boards), checked, display)) as pages:
            if not stats_only:
                return Results(pages, checked)
            return statistics_of(pages).summary(boards.size, display.seconds)


def lookup(
    board: Any = None,
    *,
    rank: int | str | None = None,
    shape: Any = None,
    goal: Any = None,
    order: str | None = None,
) -> Result | None:
    """The cached solution of a board, or of a rank and a shape; `None` if there is none."""
    if (board is None) == (rank is None):
        raise InputError("give either a board or a rank")
    reading = ReadOptions(shape, goal, order)
    puzzle, boards = read_board(board, reading) if rank is None else read_rank(rank, reading)
    result = Result(
        Answered(puzzle, np.zeros(1, np.int64), boards, thread_cache().get(puzzle, boards))
    )
    return result if result.cached else None


def lookup_many(
    boards: Any,
    *,
    shape: Any = None,
    goal: Any = None,
    order: str | None = None,
    header: bool | None = None,
) -> Results:
    """Like `solve_many`, but a board that is not in the cache is `missing`."""
    pages = pages_of(boards, ReadOptions(shape, goal, order, header=header))
    return Results(look_up_pages(thread_cache(), pages))


def generate(
    shape: Any,
    *,
    random: int | None = None,
    walk: int | None = None,
    length: int | None = None,
    count: int | None = None,
    seed: int = 0,
    goal: Any = None,
    workers: int | None = None,
) -> Boards:
    """A uint8 array (N, cells) of `random` boards, or of `count` made by `walk` or `length`."""
    puzzle = resolve_puzzle(shape, goal)
    batches = generate_boards(
        puzzle, random=random, walk=walk, length=length, count=count, seed=seed, workers=workers
    )
    return np.concatenate([np.empty((0, puzzle.shape.cells), np.uint8), *batches])
