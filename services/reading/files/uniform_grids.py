"""Long files of square grids that are all laid out alike, a block at a time."""

from collections.abc import Iterator
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from tilesweep.services.reading.board.tiles import parse_texts
from tilesweep.services.reading.columns import SAMPLE_ROWS
from tilesweep.services.reading.files.grids import Grid, grid_rows
from tilesweep.services.reading.files.lines import Block, Line, line_array, significant
from tilesweep.services.reading.options import ReadOptions
from tilesweep.services.reading.rows import Rows


def quick_grid_rows(
    blocks: Iterator[Block], sample: list[Line], grids: list[Grid], options: ReadOptions
) -> Iterator[Rows]:
    """From the first block that breaks the pattern of `grids`, the general rules take over."""
    numbers = [line.number for line in sample]
    lines, places = pa.array([], pa.string()), np.zeros(0, np.int64)
    any_read = False
    if len(grids) == SAMPLE_ROWS and not any(g.caption or g.lines == 1 for g in grids):
        first, second = (numbers.index(grid.line) for grid in grids[:2])
        side, period = grids[0].lines, second - first
        above = [line.text for line in sample[first + side : second]]  # Such as a size line.
        title = first - len(above)
        while title >= 0 and (block := next(blocks, None)):
            more, more_places = (part[0 if any_read else title :] for part in line_array(block))
            joined = pa.concat_arrays([lines, more])
            boards = _boards(joined, above, side) if len(joined) > 2 * period else None
            if boards is None:
                blocks = chain([block], blocks)
                break
            # The last grid waits, since the next block may go on with it.
            done = (len(boards) - 1) * period
            places = np.concatenate([places, more_places])
            yield Rows(boards[:-1], places[len(above) : done : period])
            lines, places, any_read = joined[done:], places[done:], True
    waiting = map(Line, places.tolist(), lines.to_pylist())
    yield from grid_rows(
        chain(waiting, chain.from_iterable(map(significant, blocks))), options, any_read
    )


def _boards(lines: pa.Array, above: list[str], side: int) -> NDArray[np.uint8] | None:
    period = len(above) + side
    starts = np.arange(len(lines) // period) * period
    rows = [lines.take(starts + at) for at in range(period)]
    if any(pc.not_equal(rows[at], text).true_count for at, text in enumerate(above)):
        return None
    parsed = parse_texts(pc.binary_join_element_wise(*rows[len(above) :], "/"))
    boards = np.empty((len(starts), side * side), np.uint8)
    for positions, tiles, columns in parsed.groups:
        if columns != side or tiles.shape[1] != side * side:
            return None
        boards[positions] = tiles
    return None if parsed.faults else boards.reshape(-1, side, side)
