"""The command `compare`."""

import json
import sys
from typing import Annotated

from typer import Exit, Option

from tilesweep.services.cli.options import (
    DepthLimitOption,
    FormatOption,
    HeuristicOption,
    Inputs,
    JsonOption,
    OutputOption,
    PartitionOption,
    QuietOption,
    Reading,
    TimeLimitOption,
    WeightOption,
)
from tilesweep.shared.errors import InputError
from tilesweep.shared.vocabulary import COMPARE_NODE_LIMIT, Format


def compare(
    reading: Reading,
    inputs: Inputs = None,
    algorithms: Annotated[
        list[str] | None,
        Option(
            "--algorithm",
            metavar="A[:HEURISTIC][:NUMBER]",
            help="Once for each strategy: bfs, astar:manhattan, weighted:pdb:1.5, dls:20. "
            "By default astar with each heuristic that needs no tables.",
        ),
    ] = None,
    heuristic: HeuristicOption = None,
    partition: PartitionOption = None,
    weight: WeightOption = None,
    depth_limit: DepthLimitOption = None,
    time_limit: TimeLimitOption = None,
    node_limit: Annotated[
        int, Option("--node-limit", metavar="N", help="For each strategy and board.")
    ] = COMPARE_NODE_LIMIT,
    by_length: Annotated[
        bool, Option("--by-length", help="Group the boards by their optimal length.")
    ] = False,
    output: OutputOption = None,
    format: FormatOption = None,
    as_json: JsonOption = False,
    quiet: QuietOption = False,
) -> None:
    """Run strategies on the same boards, and show what each takes."""
    from tilesweep.services.cli.delivery import ROWS_WITHOUT_ANSWER
    from tilesweep.services.cli.display import Display, say
    from tilesweep.services.compare.contenders import read_contenders
    from tilesweep.services.compare.trials import run_comparison
    from tilesweep.services.reading import read_pages
    from tilesweep.services.writing import check_destination, choose_format, table_bytes
    from tilesweep.services.writing.destination import write_bytes

    contenders = read_contenders(
        algorithms,
        heuristic=heuristic,
        partition=partition,
        weight=weight,
        depth_limit=depth_limit,
        time_limit=time_limit,
        node_limit=node_limit,
    )
    as_json = as_json or (format is None and output is not None and output.suffix == ".json")
    chosen = None if as_json else choose_format(format, output, sys.stdout.isatty())
    if chosen in (Format.NPZ, Format.MOVES):
        raise InputError(f"--format {chosen} is for solved boards only")
    if output is not None:
        check_destination(output, inputs or [])

    with Display(quiet) as display:
        pages = read_pages(inputs or [], reading.options(), on_note=say)
        comparison = run_comparison(pages, contenders, by_length, display)

    if chosen is None:
        pieces = [json.dumps(comparison.as_dict(), indent=2).encode(), b"\n"]
    elif chosen is Format.TABLE:
        pieces = [str(comparison).encode()]
    else:
        pieces = list(table_bytes([comparison.to_arrow()], chosen))
    write_bytes(pieces, output or sys.stdout.buffer)

    for remark in comparison.remarks() if not quiet or comparison.invalid else ():
        say(remark)
    raise Exit(ROWS_WITHOUT_ANSWER if comparison.invalid else 0)
