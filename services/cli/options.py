"""Options that several commands share, singly and as groups that a command takes whole."""

import sys
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from tilesweep.shared.vocabulary import MOST_WORKERS, Algorithm, Format, Heuristic, Notation, Order

if TYPE_CHECKING:
    from tilesweep.services.reading import ReadOptions
    from tilesweep.shared.options import SolveOptions
    from tilesweep.shared.work.pages import Page

Inputs = Annotated[
    list[str] | None,
    Argument(
        metavar="INPUT",
        help="Files, folders, boards, or - for standard input, which is the default.",
    ),
]
ShapeOption = Annotated[
    str | None,
    Option("--shape", metavar="ROWSxCOLUMNS", help="Needed unless the board is square."),
]
RequiredShape = Annotated[str, Option("--shape", metavar="ROWSxCOLUMNS", help="Such as 4x4.")]
GoalOption = Annotated[
    str | None,
    Option("--goal", metavar="GOAL", help="blank-last (default), blank-first, snail, or a board."),
]
OrderOption = Annotated[
    Order | None, Option("--order", help="What a list of numbers means; tile-at-cell by default.")
]
MovesOption = Annotated[
    Notation | None,
    Option("--moves", help="Where the blank goes (default), where the tile goes, or its number."),
]
HeuristicOption = Annotated[
    Heuristic | None, Option("--heuristic", help="The estimate for an informed algorithm.")
]
PartitionOption = Annotated[
    str | None,
    Option("--partition", metavar="TILES/TILES", help='Pattern tables, as "1 2 3 4/5 6 7 8".'),
]
WeightOption = Annotated[
    float | None, Option("--weight", metavar="W", help="The heuristic's factor in `weighted`.")
]
DepthLimitOption = Annotated[
    int | None, Option("--depth-limit", metavar="MOVES", help="How deep `dls` searches.")
]
TimeLimitOption = Annotated[
    float | None,
    Option(
        "--time-limit",
        metavar="SECONDS",
        help="For each board. By default none up to 16 cells and 60 above; 0 is none.",
    ),
]
NodeLimitOption = Annotated[
    int | None, Option("--node-limit", metavar="N", help="Generated nodes for each board.")
]
NoCacheOption = Annotated[bool, Option("--no-cache", help="Neither read nor write the cache.")]
WorkersOption = Annotated[
    int | None,
    Option(
        "--workers", metavar="N", min=1, max=MOST_WORKERS, help="Cores to use here; all by default."
    ),
]
RedisOption = Annotated[
    str | None, Option("--redis", metavar="URL", help="Use the service on this Redis.")
]
OutputOption = Annotated[
    Path | None,
    Option("--output", "-o", metavar="FILE", help="Write here; the ending chooses the format."),
]
FormatOption = Annotated[
    Format | None, Option("--format", help="By default a table at a terminal, and csv in a pipe.")
]
SummaryOption = Annotated[
    Path | None, Option("--summary", metavar="FILE", help="Write the statistics as JSON.")
]
QuietOption = Annotated[bool, Option("--quiet", "-q", help="Show no progress and no summary.")]
JsonOption = Annotated[bool, Option("--json", help="Print JSON.")]
RandomOption = Annotated[
    int | None, Option("--random", metavar="N", help="N boards, uniform over the solvable ones.")
]
SeedOption = Annotated[
    int, Option("--seed", metavar="K", help="The same seed gives the same boards.")
]

_LONGEST_JOB_NAME = 80


def job_name(inputs: list[str] | None) -> str:
    return " ".join(inputs or ["standard input"])[:_LONGEST_JOB_NAME]


@dataclass(frozen=True)
class Reading:
    shape: ShapeOption = None
    goal: GoalOption = None
    order: OrderOption = None
    moves: MovesOption = None
    header: Annotated[
        bool | None,
        Option("--header/--no-header", help="Whether a first row of 0,1,2,... names the columns."),
    ] = None

    def options(self) -> "ReadOptions":
        from tilesweep.services.reading import ReadOptions

        return ReadOptions(**asdict(self))

    def pages(self, inputs: list[str] | None) -> Iterator["Page"]:
        from tilesweep.services.cli.display import note
        from tilesweep.services.reading import read_pages

        if not inputs and sys.stdin.isatty():
            note("Reading boards from the keyboard, one a line. End with Ctrl-D.")
        return read_pages(inputs or [], self.options(), note)


@dataclass(frozen=True)
class Solving:
    algorithm: Annotated[
        Algorithm, Option("--algorithm", help="`auto` is the fastest, and always optimal.")
    ] = Algorithm.AUTO
    heuristic: HeuristicOption = None
    partition: PartitionOption = None
    weight: WeightOption = None
    depth_limit: DepthLimitOption = None
    time_limit: TimeLimitOption = None
    node_limit: NodeLimitOption = None
    best_moves: Annotated[
        bool, Option("--best-moves", help="Add every first move that starts a shortest solution.")
    ] = False
    all_solutions: Annotated[
        bool, Option("--all-solutions", help="Add every shortest solution.")
    ] = False
    max_solutions: Annotated[
        int | None,
        Option("--max-solutions", metavar="N", help="The cap of --all-solutions; 1000 by default."),
    ] = None
    no_cache: NoCacheOption = False

    def options(self) -> "SolveOptions":
        from tilesweep.shared.options import SolveOptions

        given = {name: value for name, value in asdict(self).items() if value is not None}
        return SolveOptions.checked(cache=not given.pop("no_cache"), **given)


@dataclass(frozen=True)
class Output:
    output: OutputOption = None
    format: FormatOption = None
    moves: MovesOption = None
    summary: SummaryOption = None
    quiet: QuietOption = False
