"""`verify`."""

import sys
from contextlib import closing
from functools import partial
from typing import Annotated, Any

import typer

from tilesweep.services.cli.options import (
    NoCacheOption,
    NodeLimitOption,
    Output,
    Reading,
    RedisOption,
    TimeLimitOption,
    WorkersOption,
)
from tilesweep.shared.errors import InputError
from tilesweep.shared.vocabulary import Format

WRONG_ANSWERS = 1


def verify(
    inputs: Annotated[
        list[str] | None,
        typer.Argument(metavar="INPUT...", help="Tables with `board` and `moves` columns."),
    ] = None,
    boards: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="The boards that were set; answers join them by id."),
    ] = None,
    *,
    reading: Reading,
    output: Output,
    time_limit: TimeLimitOption = None,
    node_limit: NodeLimitOption = None,
    no_cache: NoCacheOption = False,
    workers: WorkersOption = None,
    redis: RedisOption = None,
) -> None:
    """Grade solutions: are they legal, complete and shortest?"""
    from tilesweep.services.cli.delivery import Delivery
    from tilesweep.services.cli.display import note, say
    from tilesweep.services.cli.summary import conventions
    from tilesweep.services.grading.grader import Grader
    from tilesweep.services.modes import choose_mode
    from tilesweep.services.reading.sources import source_inputs
    from tilesweep.services.writing import choose_format, write_tables
    from tilesweep.shared.options import SolveOptions

    format = choose_format(output.format, output.output, sys.stdout.isatty())
    if format in (Format.MOVES, Format.NPZ):
        raise InputError(f"grades cannot be written as {format}: use csv, tsv, jsonl or parquet")
    inputs = inputs or ["-"]
    delivery = Delivery(output, [*inputs, *filter(None, [boards])])
    options = SolveOptions.checked(time_limit=time_limit, node_limit=node_limit, cache=not no_cache)
    mode = choose_mode(redis, workers)
    solve = partial(mode.solve, options=options, watcher=delivery.display)
    grader = Grader(solve, reading.options(), note)
    tables = grader.tables(source_inputs(inputs), reading.pages([boards]) if boards else None)
    with delivery.interruptible("The grading is incomplete."), closing(tables):
        shown = delivery.display.cleared_for(tables)
        write_tables(shown, output.output or sys.stdout.buffer, format)

    files = [summary.as_dict() for summary in grader.summaries]
    delivery.write_summary({"files": files})
    if not output.quiet:
        say("\n".join(map(_summary_line, files)))
        say(conventions(mode.name, ", ".join(sorted(grader.goals)) or None, output.moves))
    raise typer.Exit(0 if all(each.all_correct for each in grader.summaries) else WRONG_ANSWERS)


def _summary_line(file: dict[str, Any]) -> str:
    if not file["total"]:
        return f"{file['source']}: no rows"
    counts = dict(file["counts"])
    parts = [
        f"{counts.pop('optimal', 0):,} of {file['total']:,} optimal ({file['share_optimal']:.1%})"
    ]
    if file["mean_excess"] is not None:
        parts.append(f"mean excess {file['mean_excess']:.2f} moves")
    parts += [f"{count:,} {verdict}" for verdict, count in counts.items()]
    return f"{file['source']}: {', '.join(parts)}"
