"""Boards made to order: at random, by rank, by random walk, or at an exact optimal length."""

from collections.abc import Iterator

import numpy as np

from tilesweep.services.generation.lengths import boards_of_length
from tilesweep.services.generation.walks import walks
from tilesweep.services.reading import resolve_puzzle
from tilesweep.services.watching import UNWATCHED, Watcher
from tilesweep.shared.boards.puzzle import Puzzle
from tilesweep.shared.boards.shape import Boards
from tilesweep.shared.boards.sweeps import RandomSweep, RankSweep, Sweep
from tilesweep.shared.errors import InputError
from tilesweep.shared.work.pages import MOST_PAGE_ROWS


def make_sweep(
    shape: str,
    goal: str | None = None,
    random: int | None = None,
    seed: int = 0,
    ranks: str | range | tuple[int, int] | None = None,
    all: bool = False,
) -> Sweep:
    _need_one({"--random": random, "--ranks": ranks, "--all": all or None})
    puzzle = resolve_puzzle(shape, goal)
    if random is not None:
        return RandomSweep(puzzle, _whole("--random", random), _whole("--seed", seed))
    return RankSweep.whole(puzzle) if ranks is None else RankSweep(puzzle, *_bounds(ranks))


def generate_boards(
    puzzle: Puzzle,
    *,
    random: int | None = None,
    walk: int | None = None,
    length: int | None = None,
    count: int | None = None,
    seed: int = 0,
    workers: int | None = None,
    watcher: Watcher = UNWATCHED,
) -> Iterator[Boards]:
    """Batches of solvable boards. The same arguments always give the same boards."""
    _need_one({"--random": random, "--walk": walk, "--length": length})
    if random is not None and count is not None:
        raise InputError("--random N already says how many boards; leave --count out")
    size = 1 if count is None else _whole("--count", count)
    size = size if random is None else _whole("--random", random)
    # The sweep checks the size and the seed for all three.
    sweep = RandomSweep(puzzle, size, _whole("--seed", seed))
    if length is not None:
        return boards_of_length(
            puzzle, _whole("--length", length), size, sweep.seed, workers, watcher
        )
    spans = ((at, min(at + MOST_PAGE_ROWS, size)) for at in range(0, size, MOST_PAGE_ROWS))
    if walk is not None:
        steps = _whole("--walk", walk)
        return (walks(puzzle, steps, sweep.seed, *span) for span in spans)
    return (sweep.boards(*span) for span in spans)


def _need_one(choices: dict[str, object]) -> None:
    if sum(value is not None for value in choices.values()) != 1:
        *others, last = choices
        raise InputError(f"give exactly one of {', '.join(others)} and {last}")


def _whole(option: str, value: object) -> int:
    """`1e6` will do, and a number that would have to be rounded will not."""
    if isinstance(value, int | np.integer) or (isinstance(value, float) and value.is_integer()):
        return int(value)
    raise InputError(f"{option} is a whole number, not {repr(value)[:40]}")


def _bounds(ranks: str | range | tuple[int, int]) -> tuple[int, int]:
    if isinstance(ranks, range):
        if ranks.step != 1:
            raise InputError(f"--ranks takes no step, and this is {ranks}")
        return ranks.start, ranks.stop
    try:
        first, end = map(int, ranks.split(":")) if isinstance(ranks, str) else ranks
    except (TypeError, ValueError):
        raise InputError(f"--ranks is A:B, such as 0:1000, not {str(ranks)[:40]!r}") from None
    return _whole("--ranks", first), _whole("--ranks", end)
