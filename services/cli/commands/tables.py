"""`tables`: list the pattern tables, and build them ahead of need."""

import json
from typing import Annotated

import typer

from tilesweep.services.cli.options import GoalOption, JsonOption, PartitionOption, QuietOption

app = typer.Typer()


@app.callback(invoke_without_command=True)
def tables(context: typer.Context, as_json: JsonOption = False) -> None:
    """List the pattern tables, or build them."""
    if context.invoked_subcommand is not None:
        return

    from tilesweep.services.cli.display import say
    from tilesweep.services.cli.summary import counted, print_table, size_text
    from tilesweep.shared.settings import load_settings
    from tilesweep.worker.patterns.store import list_tables

    found = list_tables()
    if as_json:
        print(json.dumps(found, indent=2, default=str))
        return
    print_table(
        [
            {
                "name": table["name"],
                "shape": table.get("shape"),
                "holds": table.get("holds"),
                "size": size_text(table["bytes"]),
                "state": "intact" if table["intact"] else "damaged; built again when needed",
            }
            for table in found
        ]
    )
    size = size_text(sum(table["bytes"] for table in found))
    say(f"{counted(len(found), 'table')}, {size}, in {load_settings().tables}.")


@app.command()
def build(
    shapes: Annotated[
        list[str], typer.Option("--shape", metavar="ROWSxCOLUMNS", help="May be repeated.")
    ],
    goal: GoalOption = None,
    partition: PartitionOption = None,
    quiet: QuietOption = False,
) -> None:
    """Build a shape's tables and compile its search, so that no run waits for them."""
    from tilesweep.services.cli.display import Display, duration, say
    from tilesweep.services.reading import resolve_puzzle
    from tilesweep.worker.patterns.database import load_database
    from tilesweep.worker.solver import build_tables

    for puzzle in [resolve_puzzle(shape, goal) for shape in shapes]:
        with Display(quiet) as display:
            if partition is None:
                build_tables(puzzle, display.building)
            else:
                load_database(puzzle, partition, display.building)
        if not quiet:
            say(f"Tables for {puzzle.shape} are ready, after {duration(display.seconds)}.")
