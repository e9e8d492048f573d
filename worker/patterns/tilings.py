"""Every way to divide a frame into compact patterns. Patterns are masks of the frame's cells."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import TypeAlias

import numpy as np

from tilesweep.shared.boards.shape import Shape
from tilesweep.worker.patterns.frame import flood
from tilesweep.worker.patterns.numbering import masks_of_size

Tiling: TypeAlias = tuple[int, ...]


@cache
def compact_tilings(frame: Shape, blank: int, largest: int) -> list[Tiling]:
    """Into as few patterns as can be, of even sizes. The most compact come first."""
    tiles = frame.cells - 1
    count = -(-tiles // largest)
    spreads = _compact_patterns(frame, tiles // count) | _compact_patterns(
        frame, -(-tiles // count)
    )
    by_first_cell = defaultdict(list)
    for pattern in spreads:
        by_first_cell[pattern & -pattern].append(pattern)

    @cache
    def tilings(free: int, count: int) -> list[Tiling]:
        return list(extended(free, count)) if count and free else [()] * (count == free)

    def extended(free: int, count: int) -> Iterator[Tiling]:
        for pattern in by_first_cell[free & -free]:
            if pattern & free == pattern:
                yield from ((pattern, *rest) for rest in tilings(free ^ pattern, count - 1))

    every_cell = (1 << frame.cells) - 1
    found = tilings(every_cell ^ 1 << blank, count)
    return sorted(found, key=lambda tiling: sum(spreads[pattern] for pattern in tiling))


@cache
def _compact_patterns(frame: Shape, size: int) -> dict[int, int]:
    """Connected patterns in a small box, each with the sum of the distances between its cells."""
    masks = masks_of_size(frame, size)
    masks = masks[flood(frame, masks & -masks, masks) == masks]
    cells = np.nonzero(masks[:, np.newaxis] >> np.arange(frame.cells) & 1)[1].reshape(-1, size)
    places = np.array(np.divmod(cells, frame.columns))
    compact = (np.ptp(places, axis=2) + 1).prod(axis=0) <= 2 * size - 2
    spreads = abs(places[..., np.newaxis] - places[..., np.newaxis, :]).sum(axis=(0, 2, 3))
    return dict(zip(masks[compact].tolist(), spreads[compact].tolist(), strict=True))
