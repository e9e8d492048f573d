"""`generate`."""

import sys
from typing import Annotated

from typer import Option

from tilesweep.services.cli.options import (
    GoalOption,
    OutputOption,
    QuietOption,
    RandomOption,
    RequiredShape,
    SeedOption,
    WorkersOption,
)
from tilesweep.shared.vocabulary import Format


def generate(
    shape: RequiredShape,
    goal: GoalOption = None,
    random: RandomOption = None,
    walk: Annotated[
        int | None, Option(metavar="STEPS", help="Walk at random from the goal, never back.")
    ] = None,
    length: Annotated[
        int | None, Option(metavar="L", help="Distinct boards of exactly this optimal length.")
    ] = None,
    count: Annotated[
        int | None, Option(metavar="N", help="Boards for --walk or --length; 1 by default.")
    ] = None,
    seed: SeedOption = 0,
    output: OutputOption = None,
    format: Annotated[Format | None, Option(help="One board a line by default.")] = None,
    workers: WorkersOption = None,
    quiet: QuietOption = False,
) -> None:
    """Make boards at random, by walks, or at an exact length."""
    from tilesweep.services.cli.display import Display
    from tilesweep.services.generation import generate_boards
    from tilesweep.services.reading import resolve_puzzle
    from tilesweep.services.writing import check_destination, choose_format, write_boards

    puzzle = resolve_puzzle(shape, goal)
    if output is not None:
        check_destination(output, ())
    if format is not None:
        format = choose_format(format, output, sys.stdout.isatty())
    with Display(quiet) as display:
        batches = generate_boards(
            puzzle,
            random=random,
            walk=walk,
            length=length,
            count=count,
            seed=seed,
            workers=workers,
            watcher=display,
        )
        if output is None:
            batches = display.cleared_for(batches)
        write_boards(batches, puzzle, output or sys.stdout.buffer, format)
