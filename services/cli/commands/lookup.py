"""`lookup`."""

from dataclasses import replace
from typing import Annotated

from typer import Option

from tilesweep.services.cli.options import Inputs, Output, Reading, RedisOption
from tilesweep.shared.errors import InputError
from tilesweep.shared.vocabulary import Format


def lookup(
    inputs: Inputs = None,
    ranks: Annotated[
        list[str] | None,
        Option("--rank", metavar="R", help="A board's rank, with --shape. May be repeated."),
    ] = None,
    as_json: Annotated[bool, Option("--json", help="The same as --format jsonl.")] = False,
    *,
    reading: Reading,
    output: Output,
    redis: RedisOption = None,
) -> None:
    """Print cached solutions, and never search."""
    from tilesweep.services.cli.delivery import Delivery
    from tilesweep.services.lookup import look_up_pages, ranked_page
    from tilesweep.services.modes import choose_mode

    if ranks and inputs:
        raise InputError("give boards or --rank, not both")
    if as_json and output.format not in (None, Format.JSONL):
        raise InputError(f"give --json or --format {output.format}, not both")
    delivery = Delivery(replace(output, format=Format.JSONL) if as_json else output, inputs or ())
    mode = choose_mode(redis)
    pages = [ranked_page(ranks, reading.options())] if ranks else reading.pages(inputs)
    delivery.of_pages(look_up_pages(mode.cache, pages), mode.name)
