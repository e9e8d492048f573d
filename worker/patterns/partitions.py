"""Which tiles form a pattern. Patterns are named by their tiles' goal cells, so any goal fits.

A partition divides the tiles into patterns, whose distances add up. The heuristic is the largest
sum over a few partitions.
"""

from collections import Counter
from functools import lru_cache
from typing import TypeAlias

import numpy as np

from tilesweep.shared.boards.puzzle import Puzzle
from tilesweep.shared.errors import InputError
from tilesweep.worker.patterns.frame import frame_of, symmetries
from tilesweep.worker.patterns.numbering import MOST_PATTERN_TILES, MOST_TABLE_CELLS
from tilesweep.worker.patterns.tilings import compact_tilings

Pattern: TypeAlias = frozenset[int]
Partition: TypeAlias = frozenset[Pattern]

MOST_PARTITIONS = 8  # That one search follows: their costs are the bytes of a word.

_MOST_CELLS_OF_SHORT_SEARCHES = 20


@lru_cache(maxsize=32)
def default_partitions(puzzle: Puzzle) -> list[Partition]:
    """The partitions that every search starts with."""
    _check_cells(puzzle)
    frame, blank = frame_of(puzzle.shape), puzzle.goal.index(0)
    if frame.cells <= 16:
        # On a square the first two layings are mirror images, and so mostly share their tables.
        mirrored = _layings(puzzle)[: 1 + (frame.rows == frame.columns)]
        return list(dict.fromkeys(_halves(cell_of, blank) for cell_of in mirrored))
    if frame.cells <= _MOST_CELLS_OF_SHORT_SEARCHES:
        return _first_to_fit(compact_partitions(puzzle, 7 if frame.columns > 2 else 6), lookups=2)
    return _first_to_fit(candidate_partitions(puzzle), lookups=4)


def candidate_partitions(puzzle: Puzzle) -> list[Partition]:
    """Those among which a long search may choose its own, the most promising first."""
    if puzzle.shape.cells <= _MOST_CELLS_OF_SHORT_SEARCHES:
        return []
    return compact_partitions(puzzle, 6)


def compact_partitions(puzzle: Puzzle, largest: int) -> list[Partition]:
    cell_of = _layings(puzzle)[0]
    tilings = compact_tilings(frame_of(puzzle.shape), cell_of[puzzle.goal.index(0)], largest)
    patterns = {
        mask: frozenset(home for home, cell in enumerate(cell_of) if mask >> cell & 1)
        for mask in set().union(*tilings)
    }
    return [frozenset(patterns[mask] for mask in tiling) for tiling in tilings]


def _layings(puzzle: Puzzle) -> list[list[int]]:
    """Ways to lay the board on its frame, first those with the blank furthest down and right."""
    blank, columns = puzzle.goal.index(0), frame_of(puzzle.shape).columns
    return sorted(
        symmetries(puzzle.shape),
        key=lambda cell_of: (sum(divmod(cell_of[blank], columns)), cell_of[blank]),
        reverse=True,
    )


def _first_to_fit(partitions: list[Partition], lookups: int) -> list[Partition]:
    chosen: list[Partition] = []
    for partition in partitions:
        homes = Counter(home for pattern in partition.union(*chosen) for home in pattern)
        if max(homes.values()) <= lookups and len(chosen) < MOST_PARTITIONS:
            chosen.append(partition)
    return chosen


def _halves(cell_of: list[int], blank: int) -> Partition:
    """The largest pattern there can be, away from the blank, and the rest."""
    homes = [home for home in np.argsort(cell_of).tolist() if home != blank]
    halves = homes[:MOST_PATTERN_TILES], homes[MOST_PATTERN_TILES:]
    return frozenset(frozenset(half) for half in halves if half)


def parse_partition(puzzle: Puzzle, text: str) -> Partition:
    """Read `1 2 3/4 5 6`. A tile that is left out forms a pattern alone: its Manhattan distance."""
    _check_cells(puzzle)
    cells = puzzle.shape.cells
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


def _check_cells(puzzle: Puzzle) -> None:
    if puzzle.shape.cells > MOST_TABLE_CELLS:
        raise InputError(
            f"pattern databases go up to {MOST_TABLE_CELLS} cells, and {puzzle.shape} has more"
        )
