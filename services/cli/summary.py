"""Statistics and listings as text."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from tilesweep.services.cli.display import duration
from tilesweep.shared.vocabulary import DEFAULT_GOAL, Notation

_FEWEST_BOARDS_CHARTED = 10
_MOST_BARS = 24
_BAR_WIDTH = 40
_MEANING_OF_MOVES = {
    Notation.BLANK: "Moves are the blank's.",
    Notation.TILE: "Moves are the tile's.",
    Notation.NUMBERS: "Moves are the numbers of the tiles that slide.",
}


def conventions(mode: str, goal: str | None, moves: Notation | None = None) -> str:
    if goal is None:
        return f"Mode: {mode}."
    goal = f"{goal}, the default" if goal == DEFAULT_GOAL else goal
    return f"Mode: {mode}. Goal: {goal}. {_MEANING_OF_MOVES[moves or Notation.BLANK]}"


def summary_lines(summary: Mapping[str, Any], hardest: bool = False) -> Iterator[str]:
    """`summary` is what `Statistics.summary` gives."""
    done, total = summary["done"], summary["total"]
    if sum(summary["histogram"].values()) >= _FEWEST_BOARDS_CHARTED:
        yield from _histogram_lines({int(k): n for k, n in summary["histogram"].items()})
        yield f"Mean optimal length {summary['mean_length']:.2f}."
    if hardest and summary["hardest"]:
        yield "Hardest boards:"
        yield from (f"{hard['length']:>7}  {hard['board']}" for hard in summary["hardest"])
    boards = counted(done, "board") if done == total else f"{done:,} of {total:,} boards"
    rate = f" ({summary['boards_per_second']:,.0f} a second)" if done >= 100 else ""
    counts = ", ".join(f"{n:,} {status}" for status, n in summary["counts"].items())
    yield (
        f"{boards} in {duration(summary['seconds'])}{rate}: {counts or 'none done'}; "
        f"{summary['cache_hits']:,} from the cache; {counted(summary['nodes'], 'node')}."
    )


def _histogram_lines(histogram: dict[int, int]) -> Iterator[str]:
    shortest, longest = min(histogram), max(histogram)
    step = (longest - shortest) // _MOST_BARS + 1
    bars = {}
    for first in range(shortest, longest + 1, step):
        lengths = range(first, min(first + step, longest + 1))
        label = f"{first}-{lengths[-1]}" if len(lengths) > 1 else str(first)
        bars[label] = sum(histogram.get(length, 0) for length in lengths)
    most = max(bars.values())
    width = max(len("boards"), len(f"{most:,}"))
    yield f"{'length':>7}  {'boards':>{width}}"
    for label, boards in bars.items():
        bar = "\u25a0" * round(_BAR_WIDTH * boards / most)
        yield f"{label:>7}  {boards:>{width},}  {bar}".rstrip()


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def size_text(size: int) -> str:
    return f"{size / 1e6:,.1f} MB" if size >= 100_000 else f"{size / 1e3:.1f} kB"


def print_table(rows: Sequence[Mapping[str, object]]) -> None:
    """Print a short listing in columns, headed by the first row's keys."""
    if not rows:
        return
    lines = [list(rows[0]), *([_cell(value) for value in row.values()] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        print("  ".join(map(str.ljust, line, widths)).rstrip())


def _cell(value: object) -> str:
    if type(value) is int:
        return f"{value:,}"
    text = "" if value is None else str(value)
    return text if text.isprintable() else repr(text)
