"""Which tables some partitions need, and whether `TILESWEEP_TABLE_MEMORY` has room for them."""

import math
from collections.abc import Iterable
from functools import cache

from tilesweep.shared.boards.puzzle import Puzzle
from tilesweep.shared.boards.shape import Shape
from tilesweep.shared.errors import TooLargeError
from tilesweep.shared.settings import load_settings
from tilesweep.worker.patterns.frame import TableKey, frame_of, table_for
from tilesweep.worker.patterns.numbering import list_blocks, whole_words
from tilesweep.worker.patterns.partitions import Partition, candidate_partitions, default_partitions

_SHARE_OF_THE_NUMBERING = 0.02  # Of a file that is full of tables.
_MOST_BYTES = 32 * 10**9  # A placement has 32 bits for the word at which its row starts.


def table_keys(puzzle: Puzzle, partitions: Iterable[Partition]) -> list[TableKey]:
    """Largest first, so that threads which build them end together."""
    patterns, blank = frozenset().union(*partitions), puzzle.goal.index(0)
    keys = {table_for(puzzle.shape, homes, blank)[0] for homes in patterns}
    return sorted(keys, key=lambda key: (-key.homes.bit_count(), key))


def affordable_partitions(puzzle: Puzzle) -> list[Partition]:
    """The default partitions, and then each candidate whose tables still fit."""
    partitions = dict.fromkeys(default_partitions(puzzle))
    keys = set(table_keys(puzzle, partitions))
    room = _allowed_bytes() * (1 - _SHARE_OF_THE_NUMBERING)
    for candidate in candidate_partitions(puzzle):
        more = keys.union(table_keys(puzzle, [candidate]))
        if more == keys or _bytes_of(puzzle, more) <= room:
            partitions[candidate], keys = None, more
    return list(partitions)


def check_size(puzzle: Puzzle, partition: Partition) -> None:
    needed = _bytes_of(puzzle, table_keys(puzzle, [partition]))
    allowed = _allowed_bytes()
    if needed > allowed:
        raise TooLargeError(
            f"--partition needs {needed / 1e6:,.0f} MB of tables, and TILESWEEP_TABLE_MEMORY "
            f"allows {allowed / 1e6:,.0f} MB (at most {_MOST_BYTES / 1e6:,.0f})"
        )


def _allowed_bytes() -> int:
    return min(load_settings().table_memory, _MOST_BYTES)


def _bytes_of(puzzle: Puzzle, keys: Iterable[TableKey]) -> int:
    frame = frame_of(puzzle.shape)
    return sum(_table_bytes(frame, key.homes.bit_count()) for key in keys)


@cache
def _table_bytes(frame: Shape, size: int) -> int:
    return 8 * int(whole_words(len(list_blocks(frame, size)[0]))) * math.factorial(size)
