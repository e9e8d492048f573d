"""Distinct boards whose shortest solution has exactly a given length.

Near the goal, and on small shapes, all such boards are listed and a uniform sample is drawn.
Further out, random walks are solved, and those that end at the right distance are kept.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from tilesweep.services.generation.walks import walks
from tilesweep.services.watching import BuildsOnly, Watcher
from tilesweep.shared.boards.puzzle import Puzzle
from tilesweep.shared.boards.ranks import rank
from tilesweep.shared.boards.shape import Boards, neighbours
from tilesweep.shared.boards.sweeps import random_words
from tilesweep.shared.errors import InputError, TooLargeError
from tilesweep.shared.options import SolveOptions
from tilesweep.shared.work.pages import MOST_PAGE_ROWS, page_of

MOST_BOARDS = 10_000_000  # All are kept in memory, to tell them apart.

# Up to 10 cells, the longest there is. Up to 16, the longest that one board in 10,000 has.
_LONGEST = {
    **{(2, 2): 6, (2, 3): 21, (2, 4): 36, (3, 3): 31, (2, 5): 55},
    **{(2, 6): 71, (3, 4): 49, (2, 7): 94, (3, 5): 71, (2, 8): 119, (4, 4): 69},
}
_LONGEST_ABOVE_16_CELLS = 50
_MOST_LISTED_TILES = 2**21
_MOST_STEPS = 2000  # By then a walk has all but forgotten the goal.
_MOST_FRUITLESS_WALKS = 500_000


def boards_of_length(
    puzzle: Puzzle, length: int, count: int, seed: int, workers: int | None, watcher: Watcher
) -> Iterator[Boards]:
    longest = _LONGEST.get((min(puzzle.shape), max(puzzle.shape)), _LONGEST_ABOVE_16_CELLS)
    if not 0 <= length <= longest:
        raise InputError(f"--length is from 0 to {longest} for {puzzle.shape}, not {length}")
    if count > MOST_BOARDS:
        raise TooLargeError(f"--length makes at most {MOST_BOARDS:,} boards at a time")
    listed = _list_all(puzzle, length)
    if listed is None:
        return _sift_walks(puzzle, length, count, seed, workers, watcher)
    if count > len(listed):
        raise InputError(f"--count is at most {len(listed):,}: no more boards have length {length}")
    shuffled = random_words(seed, np.arange(len(listed), dtype=np.uint64)).argsort()
    return iter([listed[shuffled[:count]]])


def _list_all(puzzle: Puzzle, length: int) -> Boards | None:
    """Every board at this distance, by breadth-first search; `None` if they are too many."""
    layer = puzzle.goal_board[np.newaxis]
    ranks = earlier_ranks = rank(layer)
    for _ in range(length):
        if layer.size > _MOST_LISTED_TILES:
            return None
        reached = _one_move_from(puzzle, layer)
        # A move changes a board's parity, so it leads to the layer before or the one after.
        distinct, first = np.unique(np.append(earlier_ranks, rank(reached)), return_index=True)
        new = first >= len(earlier_ranks)
        layer = reached[first[new] - len(earlier_ranks)]
        earlier_ranks, ranks = ranks, distinct[new]
    return layer


def _one_move_from(puzzle: Puzzle, boards: Boards) -> Boards:
    blanks = boards.argmin(axis=1)
    landings = neighbours(puzzle.shape)[blanks]
    parents, moves = (landings >= 0).nonzero()
    children: Boards = boards[parents]
    each, cells = np.arange(len(parents)), landings[parents, moves]
    children[each, blanks[parents]] = children[each, cells]
    children[each, cells] = 0
    return children


def _sift_walks(
    puzzle: Puzzle, length: int, count: int, seed: int, workers: int | None, watcher: Watcher
) -> Iterator[Boards]:
    seen: set[bytes] = set()
    steps, walked, fruitless = length, 0, 0
    while len(seen) < count:
        if fruitless > _MOST_FRUITLESS_WALKS:
            raise InputError(f"found only {len(seen):,} boards of length {length}; lower --count")
        # Batches start small, while the number of steps is still being tuned.
        size = min(16 + walked // 2, 16 + 4 * (count - len(seen)) + fruitless, MOST_PAGE_ROWS)
        boards = walks(puzzle, steps, seed, walked, walked + size)
        lengths = _optimal_lengths(puzzle, boards, workers, watcher)
        hits = dict.fromkeys(boards[lengths == length].view(f"V{boards.shape[1]}").ravel().tolist())
        fresh = [board for board in hits if board not in seen][: count - len(seen)]
        seen.update(fresh)
        walked, fruitless = walked + size, 0 if fresh else fruitless + size
        # An even change keeps the parity of the walks' distance that of `length`.
        change = 2 * round(steps * (length - lengths.mean()) / length)
        steps = min(max(steps + change, length), _MOST_STEPS + length % 2)
        watcher.progress(len(seen), count)
        if fresh:
            yield np.frombuffer(bytearray().join(fresh), np.uint8).reshape(len(fresh), -1)


def _optimal_lengths(
    puzzle: Puzzle, boards: Boards, workers: int | None, watcher: Watcher
) -> NDArray[np.int16]:
    from tilesweep.services.embedded import solve_pages
    from tilesweep.services.results import Results

    options = SolveOptions.checked(cache=False, time_limit=0)
    return Results(
        solve_pages([page_of(puzzle, boards)], options, workers, BuildsOnly(watcher))
    ).lengths
