"""Which tiles form a pattern. Patterns are named by their tiles' goal cells, so any goal fits.

A partition divides the tiles into patterns, whose distances add up. The heuristic is the largest
sum over a few partitions.
"""

from typing import TypeAlias

import numpy as np

from tilesweep.shared.boards.puzzle import Puzzle
from tilesweep.shared.boards.shape import Shape
from tilesweep.shared.errors import InputError
from tilesweep.worker.patterns.frame import frame_of, symmetries
from tilesweep.worker.patterns.numbering import MOST_PATTERN_TILES, MOST_TABLE_CELLS

Pattern: TypeAlias = frozenset[int]
Partition: TypeAlias = frozenset[Pattern]

# A letter is a pattern, and the dot is the blank. The eight partitions share patterns, so a move
# costs four lookups. docs/search.md says how they were chosen.
_CORNER_5X5 = """
    .aaaa  .aaaa  .aabb  .aabb  .aabb  .aabb  .abcc  .abcc
    aabbb  aabbb  aaabb  aaacb  aabbb  aabbb  aabcc  aabdc
    bbbcc  bbbcc  accbb  addcb  aabcc  aabcc  abbcc  abbdc
    dcccc  dddcc  ccddd  ddccb  dcccc  dddcc  abddd  abddc
    ddddd  dddcc  ccddd  ddccb  ddddd  dddcc  abddd  abddc
"""


def default_partitions(puzzle: Puzzle) -> list[Partition]:
    frame, blank = frame_of(puzzle.shape), puzzle.goal.index(0)
    # Ways to lay the board on its frame, those first that put the blank furthest down and right.
    layings = sorted(
        symmetries(puzzle.shape),
        key=lambda cell_of: (sum(divmod(cell_of[blank], frame.columns)), cell_of[blank]),
        reverse=True,
    )
    if frame == (5, 5) and layings[0][blank] == frame.cells - 1:
        return _drawn(layings[0])
    if frame.cells <= 16:
        # On a square the first two layings are mirror images, and so mostly share their tables.
        mirrored = layings[: 1 + (frame.rows == frame.columns)]
        return list(dict.fromkeys(_halves(cell_of, blank) for cell_of in mirrored))
    return list(dict.fromkeys(_patches(frame, layings[0], blank, height) for height in (2, 3)))


def _drawn(cell_of: list[int]) -> list[Partition]:
    partitions = []
    for rows in zip(*map(str.split, _CORNER_5X5.strip().splitlines()), strict=True):
        letters = np.array(list("".join(rows)))[::-1][cell_of]
        homes = [np.flatnonzero(letters == letter).tolist() for letter in "abcd"]
        partitions.append(frozenset(map(frozenset, homes)))
    return partitions


def _halves(cell_of: list[int], blank: int) -> Partition:
    """The largest pattern there can be, away from the blank, and the rest."""
    homes = [home for home in np.argsort(cell_of).tolist() if home != blank]
    halves = homes[:MOST_PATTERN_TILES], homes[MOST_PATTERN_TILES:]
    return frozenset(frozenset(half) for half in halves if half)


def _patches(frame: Shape, cell_of: list[int], blank: int, height: int) -> Partition:
    """Compact patterns of even sizes, along a path that winds through bands of this height."""

    def along_path(home: int) -> tuple[int, int, int]:
        row, column = divmod(cell_of[home], frame.columns)
        band = row // height
        return band, -column if band % 2 else column, row

    homes = sorted(set(range(frame.cells)) - {blank}, key=along_path)
    largest = 7 if frame.cells <= 20 and frame.columns > 2 else 6  # Keeps all tables under 1 GB.
    patches = np.array_split(homes, -(-len(homes) // largest))
    return frozenset(frozenset(patch.tolist()) for patch in patches)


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
