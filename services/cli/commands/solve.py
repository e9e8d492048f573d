"""`solve` and `sweep`."""

import threading
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from tilesweep.services.cli.options import (
    GoalOption,
    Inputs,
    Output,
    RandomOption,
    Reading,
    RedisOption,
    RequiredShape,
    SeedOption,
    Solving,
    WorkersOption,
    job_name,
)
from tilesweep.shared.errors import InputError, TilesweepError

if TYPE_CHECKING:
    from tilesweep.services.cli.display import Display
    from tilesweep.shared.work.pages import Page

_SECONDS_BEFORE_COUNTING = 5.0


def solve(
    inputs: Inputs = None,
    *,
    reading: Reading,
    solving: Solving,
    output: Output,
    workers: WorkersOption = None,
    redis: RedisOption = None,
) -> None:
    """Find shortest solutions, and write one row for each board."""
    from tilesweep.services.cli.delivery import Delivery
    from tilesweep.services.modes import OnService, choose_mode

    options, mode = solving.options(), choose_mode(redis, workers)
    delivery, pages = Delivery(output, inputs or ()), reading.pages(inputs)
    if isinstance(mode, OnService):
        with delivery.interruptible("The job was not submitted."):
            reported = _reported(pages, delivery.display)
            job = mode.client.submit_pages(reported, options, name=job_name(inputs))
        delivery.of_job(job, mode.name)
    if inputs and delivery.display.has_bars and "-" not in inputs:
        _count_rows_soon(inputs, reading, delivery.display)
    delivery.of_pages(mode.solve(pages, options, delivery.display), mode.name, options)


def _reported(pages: Iterable["Page"], display: "Display") -> Iterator["Page"]:
    for page in pages:
        display.progress(0, None, f"{page.first_row:,} submitted")
        yield page


def _count_rows_soon(inputs: list[str], reading: Reading, display: "Display") -> None:
    """A long run reads only a little ahead, so a second pass tells it the time left."""
    from tilesweep.services.reading import read_pages

    def count() -> None:
        with suppress(TilesweepError, OSError):  # The run itself will report it.
            can_reopen = all(path.is_file() or path.is_dir() for path in map(Path, inputs))
            if can_reopen and display.total is None:
                pages = read_pages(inputs, reading.options(), lambda _note: None)
                display.total = sum(page.size for page in pages)

    timer = threading.Timer(_SECONDS_BEFORE_COUNTING, count)
    timer.daemon = True
    timer.start()


def sweep(
    shape: RequiredShape,
    goal: GoalOption = None,
    random: RandomOption = None,
    seed: SeedOption = 0,
    ranks: Annotated[
        str | None, Option(metavar="A:B", help="The solvable boards of ranks A to B - 1.")
    ] = None,
    every: Annotated[bool, Option("--all", help="Every solvable board.")] = False,
    stats_only: Annotated[
        bool, Option("--stats-only", help="Keep the statistics and the hardest boards; no rows.")
    ] = False,
    detach: Annotated[
        bool, Option("--detach", help="On the service, print the job's id and return.")
    ] = False,
    *,
    solving: Solving,
    output: Output,
    workers: WorkersOption = None,
    redis: RedisOption = None,
) -> None:
    """Solve generated boards: random ones, a range of ranks, or all."""
    from tilesweep.services.cli.delivery import Delivery
    from tilesweep.services.generation import make_sweep
    from tilesweep.services.modes import OnService, choose_mode
    from tilesweep.shared.work.pages import sweep_pages

    boards = make_sweep(shape, goal, random, seed, ranks, every)
    options, mode = solving.options(), choose_mode(redis, workers)
    if detach and (output.output or output.format or output.summary):
        raise InputError("--detach writes nothing; give those options to `tilesweep results`")
    delivery = Delivery(output, stats_only=stats_only)
    if isinstance(mode, OnService):
        job = mode.client.submit_sweep(boards, options, stats_only=stats_only)
        if not detach:
            delivery.of_job(job, mode.name)
        print(job.id)
    elif detach:
        raise InputError("--detach needs the service: start one with `tilesweep up`")
    else:
        delivery.display.total = boards.size
        pages = mode.solve(sweep_pages(boards), options, delivery.display)
        delivery.of_pages(pages, mode.name, options)
