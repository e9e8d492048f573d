"""Which tiles form a pattern. Patterns are named by their tiles' goal cells, so any goal fits.

A partition divides the tiles into patterns, whose distances add up. The heuristic is the largest
sum over a few partitions.
"""

from typing import TypeAlias

import numpy as np

from tilesweep.shared.boards.puzzle import Puzzle
from tilesweep.shared.errors import InputError
from tilesweep.worker.patterns.frame import frame_of, symmetries
from tilesweep.worker.patterns.numbering import MOST_PATTERN_TILES, MOST_TABLE_CELLS

Pattern: TypeAlias = frozenset[int]
Partition: TypeAlias = frozenset[Pattern]


def default_partitions(puzzle: Puzzle) -> list[Partition]:
    """Bands across the frame, the blank in the last; on a square, bands down it too."""
    frame, blank = frame_of(puzzle.shape), puzzle.goal.index(0)
    size = MOST_PATTERN_TILES if frame.cells <= 16 else 6
    # The two layings that put the blank furthest down and right are mirror images on a square.
    rows, columns = np.divmod([way[blank] for way in symmetries(puzzle.shape)], frame.columns)
    best = np.lexsort([-rows, -(rows + columns)])[:2]
    layings = [symmetries(puzzle.shape)[at] for at in best[: 1 + (frame.rows == frame.columns)]]
    partitions = []
    for cell_of in layings:
        homes = [home for home in np.argsort(cell_of).tolist() if home != blank]
        bands = [frozenset(homes[at : at + size]) for at in range(0, len(homes), size)]
        partitions.append(frozenset(bands))
    return list(dict.fromkeys(partitions))


def parse_partition(puzzle: Puzzle, text: str) -> Partition:
    """Read `1 2 3/4 5 6`. A tile that is left out forms a pattern alone: its Manhattan distance."""
    cells = puzzle.shape.cells
    if cells > MOST_TABLE_CELLS:
        raise InputError(f"pattern databases go up to {MOST_TABLE_CELLS} cells: {puzzle.shape}")
    unused = {str(tile): home for home, tile in enumerate(puzzle.goal) if tile}
    patterns = []
    for group in text.split("/"):
        tiles = [tile.lstrip("0") or "0" for tile in group.replace(",", " ").split()]
        if not 1 <= len(tiles) <= MOST_PATTERN_TILES:
            raise InputError(
                f"--partition: a pattern has 1 to {MOST_PATTERN_TILES} tiles, not {len(tiles)}"
            )
        homes = []
        for tile in tiles:
            if tile not in unused:
                raise InputError(
                    f"--partition: {tile!r} is repeated, or is not a tile from 1 to {cells - 1}"
                )
            homes.append(unused.pop(tile))
        patterns.append(frozenset(homes))
    return frozenset(patterns + [frozenset([home]) for home in unused.values()])
