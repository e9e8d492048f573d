"""`cache stats`, `export`, `import` and `clear`, for whichever cache the mode uses."""

import json
import sys
from typing import Annotated

import typer

from tilesweep.services.cli.display import Display, say
from tilesweep.services.cli.option_groups import with_option_groups
from tilesweep.services.cli.options import (
    Inputs,
    JsonOption,
    Output,
    Reading,
    RedisOption,
    WorkersOption,
)
from tilesweep.services.cli.summary import counted, print_table, size_text

app = typer.Typer(help="Look after the cache of proven solutions.", no_args_is_help=True)


@app.command()
def stats(as_json: JsonOption = False, redis: RedisOption = None) -> None:
    """Count the cached boards of each shape and goal."""
    from tilesweep.services.modes import choose_mode

    mode = choose_mode(redis)
    counts, size = mode.cache.counts(), mode.cache.stored_bytes()
    puzzles = [
        {"shape": str(puzzle.shape), "goal": puzzle.goal_name, "boards": boards}
        for puzzle, boards in counts.items()
    ]
    total = sum(counts.values())
    if as_json:
        found = {"mode": mode.name, "boards": total, "bytes": size, "puzzles": puzzles}
        print(json.dumps(found, indent=2))
    else:
        print_table(puzzles)
        print(f"{counted(total, 'board')} in {size_text(size)} ({mode.name}).")


@app.command()
@with_option_groups
def export(output: Output, redis: RedisOption = None) -> None:
    """Write every cached solution, as `solve` would."""
    from tilesweep.services.cache_transfer import cached_pages
    from tilesweep.services.cli.delivery import Delivery
    from tilesweep.services.modes import choose_mode

    mode = choose_mode(redis)
    Delivery(output).of_pages(cached_pages(mode.cache), mode.name)


@app.command("import")
@with_option_groups
def import_(
    inputs: Inputs = None,
    trust: Annotated[
        bool,
        typer.Option("--trust", help="Take `solved` rows as shortest; their moves are replayed."),
    ] = False,
    *,
    reading: Reading,
    workers: WorkersOption = None,
    redis: RedisOption = None,
) -> None:
    """Add the `solved` rows of results files, each proven again unless --trust is given."""
    from tilesweep.services.cache_transfer import import_pages
    from tilesweep.services.cli.delivery import ROWS_WITHOUT_ANSWER
    from tilesweep.services.modes import choose_mode

    mode = choose_mode(redis, workers)
    with Display() as display:
        tally = import_pages(reading.pages(inputs), mode, reading.moves, trust, display)
    proof = "on trust" if trust else "and proven shortest"
    say(f"{counted(tally.accepted, 'solution')} imported {proof} ({mode.name}).")
    if tally.skipped:
        say(f"{counted(tally.skipped, 'row')} skipped, as not marked `solved`.")
    for reason, (rows, first_row) in tally.refused.items():
        say(f"{counted(rows, 'row')} refused, first row {first_row + 1}: {reason}.")
    raise typer.Exit(ROWS_WITHOUT_ANSWER if tally.refused else 0)


@app.command()
def clear(
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask at a terminal.")] = False,
    redis: RedisOption = None,
) -> None:
    """Forget every cached solution. Jobs and tables stay."""
    from tilesweep.services.modes import choose_mode

    mode = choose_mode(redis)
    if not yes and sys.stdin.isatty():
        typer.confirm(f"Forget every cached solution ({mode.name})?", abort=True, err=True)
    mode.cache.clear()
    say(f"The cache is empty ({mode.name}).")
