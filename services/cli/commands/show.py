"""`show`."""

import shutil
from typing import Annotated

import typer

from tilesweep.services.cli.options import (
    GoalOption,
    OrderOption,
    Reading,
    RedisOption,
    ShapeOption,
    Solving,
    WorkersOption,
)
from tilesweep.shared.errors import InputError


def show(
    board: Annotated[list[str], typer.Argument(metavar="BOARD", help="A board, or its file.")],
    shape: ShapeOption = None,
    goal: GoalOption = None,
    order: OrderOption = None,
    *,
    solving: Solving,
    workers: WorkersOption = None,
    redis: RedisOption = None,
) -> None:
    """Draw a board's solution step by step."""
    from tilesweep.services.cli.delivery import ROWS_WITHOUT_ANSWER
    from tilesweep.services.cli.display import Display, say
    from tilesweep.services.cli.summary import conventions
    from tilesweep.services.drawing import frames, terminal_lines
    from tilesweep.services.modes import choose_mode
    from tilesweep.services.results import Results

    pages = Reading(shape, goal, order).pages(board)
    page = next(pages, None)
    if page is None or page.size > 1 or next(pages, None):
        raise InputError("`show` draws one board; use `solve` for several")
    if page.invalid:
        raise InputError(page.invalid[0])

    mode = choose_mode(redis, workers)
    with Display() as display:
        results = Results(mode.solve([page], solving.options(), display))
    [result] = results
    assert result.tiles is not None
    steps = frames(result.tiles, result.moves or "")
    typer.echo("\n".join(terminal_lines(steps, shutil.get_terminal_size().columns)))
    print(result)
    if solving.best_moves:
        print(f"Best first moves: {result.best_moves}")
    if result.solutions:
        print("Shortest solutions:", *result.solutions, sep="\n")
    say(conventions(mode.name, result.goal))
    raise typer.Exit(0 if results.statistics.all_final else ROWS_WITHOUT_ANSWER)
