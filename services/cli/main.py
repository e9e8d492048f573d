"""The entry point: finds the command, runs it, and turns errors into messages."""

import atexit
import gc
import os
import signal
import sys
import traceback
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from tilesweep.services.cli.option_groups import with_option_groups
from tilesweep.shared.errors import TilesweepError

COULD_NOT_RUN = 2

# Each command's module in `commands/`, and its function or its `typer.Typer` of subcommands.
COMMANDS: dict[str, str] = {
    # Solving
    "solve": "solve:solve",
    "sweep": "solve:sweep",
    "lookup": "lookup:lookup",
    "show": "show:show",
    "generate": "generate:generate",
    # Studying
    "compare": "compare:compare",
    "verify": "verify:verify",
    "report": "web:report",
    # The service's jobs
    "submit": "jobs:submit",
    "status": "jobs:status",
    "results": "jobs:results",
    "jobs": "jobs:jobs",
    "workers": "jobs:workers",
    "cancel": "jobs:cancel",
    "retry": "jobs:retry",
    "delete": "jobs:delete",
    # The service's parts
    "up": "serve:up",
    "worker": "serve:worker",
    "collector": "serve:collector",
    "api": "web:api",
    # Upkeep
    "tables": "tables:app",
    "cache": "cache:app",
}

_PLAIN: dict[str, Any] = {"add_completion": False, "rich_markup_mode": None}


class _LazyCommands(TyperGroup):
    """Builds only the command that is asked for."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self.commands = dict.fromkeys(COMMANDS)  # type: ignore[assignment]

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in COMMANDS:
            return None
        module, name = COMMANDS[cmd_name].split(":")
        target = getattr(import_module(f"{__package__}.commands.{module}"), name)
        holder = typer.Typer(**_PLAIN)
        if not isinstance(target, typer.Typer):
            holder.command(cmd_name)(with_option_groups(target))
            return typer.main.get_command(holder)
        holder.add_typer(target, name=cmd_name)
        return typer.main.get_group(holder).commands[cmd_name]


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"tilesweep {version('tilesweep')}")
        raise typer.Exit


app = typer.Typer(
    cls=_LazyCommands,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    **_PLAIN,
)


@app.callback()
def _tilesweep(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Shortest solutions of sliding-tile puzzles, one board or a hundred million.

    Try: tilesweep solve 2 3 4 1 5 x 7 6 8
    """


def run_command() -> None:
    try:
        app(prog_name="tilesweep")
    except (TilesweepError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(COULD_NOT_RUN)
    except Exception:
        traceback.print_exc()  # Python's own status, 1, would say that the results are written.
        sys.exit(COULD_NOT_RUN)


def main() -> None:
    # Imports and their teardown are most of a short run; these four lines shorten them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    # Ending by an exception saves what is solved and removes a half-written output file.
    signal.signal(signal.SIGTERM, lambda number, _frame: sys.exit(128 + number))
    run_command()
