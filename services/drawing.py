"""Solutions drawn step by step, for a terminal and for a notebook."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from html import escape
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tilesweep.shared.boards.moves import LETTERS
from tilesweep.shared.boards.shape import Shape, neighbours

_DIRECTIONS = dict(zip(LETTERS, ("up", "down", "left", "right"), strict=True))
_GAP = "  "
_MOST_HTML_TILES = 4000

_TILE_STYLE = "min-width:1.7em;line-height:1.7em;text-align:center;border-radius:3px;background:"
_STILL, _MOVED = "rgba(128,128,128,.2)", "#2f6fdb;color:#fff"


class Frame(NamedTuple):
    caption: str
    grid: list[list[int]]
    moved: int | None  # The tile that has just slid.


def frames(start: NDArray[np.uint8], moves: str) -> Iterator[Frame]:
    """The board at the start, and after each move of the blank."""
    grid, blank = start.copy(), int(start.argmin())
    yield Frame("start", grid.tolist(), None)
    for step, move in enumerate(moves, 1):
        landing = neighbours(Shape(*grid.shape))[blank, LETTERS.index(move)]
        tile = int(grid.flat[landing])
        grid.flat[blank], grid.flat[landing], blank = tile, 0, landing
        yield Frame(f"{step}. {_DIRECTIONS[move]}", grid.tolist(), tile)


def terminal_lines(steps: Iterable[Frame], width: int) -> Iterator[str]:
    """Frames side by side, with the tile that slid in reverse video."""
    boxes = [_box(frame) for frame in steps]
    across = max(1, (width + len(_GAP)) // (len(boxes[0][0]) + len(_GAP)))
    for first in range(0, len(boxes), across):
        for line in zip(*boxes[first : first + across], strict=True):
            yield _GAP.join(line).rstrip()


def _box(frame: Frame) -> list[str]:
    digits = len(str(max(map(max, frame.grid))))
    inside = len(frame.grid[0]) * (digits + 1) + 1
    padding = " " * max(0, len("99. right") - inside - 2)

    def cell(tile: int) -> str:
        text = f"{tile or '':>{digits}}"
        return f"\x1b[7m{text}\x1b[0m" if tile == frame.moved else text

    rows = [f"│ {' '.join(map(cell, row))} │" for row in frame.grid]
    lines = [f"┌{'─' * inside}┐", *rows, f"└{'─' * inside}┘"]
    return [frame.caption.ljust(inside + 2 + len(padding)), *(line + padding for line in lines)]


def solution_html(heading: str, start: NDArray[np.uint8] | None, moves: str) -> str:
    figures = []
    if start is not None:
        figures = [*map(_figure, islice(frames(start, moves), _MOST_HTML_TILES // start.size))]
        if len(figures) <= len(moves):
            figures.append("<div>&hellip;</div>")
    return (
        f"<p style='overflow-wrap:anywhere'>{escape(heading)}</p>"
        f"<div style='display:flex;flex-wrap:wrap;gap:1em;font-size:12px'>{''.join(figures)}</div>"
    )


def _figure(frame: Frame) -> str:
    def cell(tile: int) -> str:
        colour = _MOVED if tile == frame.moved else _STILL if tile else "none"
        return f"<span style='{_TILE_STYLE}{colour}'>{tile or ''}</span>"

    layout = f"display:grid;gap:2px;grid-template-columns:repeat({len(frame.grid[0])},auto)"
    cells = "".join(cell(tile) for row in frame.grid for tile in row)
    return f"<div>{frame.caption}<div style='{layout}'>{cells}</div></div>"


def results_html(
    heading: str, rows: Sequence[Mapping[str, object]], more: int, histogram: Mapping[int, int]
) -> str:
    """A heading, a histogram of lengths, and the first rows."""

    def line(tag: str, values: Iterable[object]) -> str:
        texts = (escape("" if value is None else str(value)) for value in values)
        return f"<tr>{''.join(f'<{tag}>{text}</{tag}>' for text in texts)}</tr>"

    lines = [line("th", row) for row in rows[:1]] + [line("td", row.values()) for row in rows]
    rest = f"<p>and {more:,} more</p>" if more else ""
    return f"<p>{escape(heading)}</p>{_bars(histogram)}<table>{''.join(lines)}</table>{rest}"


def _bars(histogram: Mapping[int, int]) -> str:
    if len(histogram) < 2:
        return ""
    shortest, longest, most = min(histogram), max(histogram), max(histogram.values())
    bars = "".join(
        f"<div title='{length} moves: {histogram.get(length, 0):,}' style='flex:0 1 10px;"
        f"background:#2f6fdb;height:{100 * histogram.get(length, 0) / most:.1f}%'></div>"
        for length in range(shortest, longest + 1)
    )
    layout = "display:flex;align-items:flex-end;gap:1px;height:64px;margin-bottom:1em"
    return f"<div style='{layout}'>{shortest}&nbsp;{bars}&nbsp;{longest} moves</div>"
