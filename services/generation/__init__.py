"""Boards made to order: at random, by rank, by random walk, or at an exact optimal length."""

from collections.abc import Iterator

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
        return RandomSweep(puzzle, int(random), int(seed))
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
    size = next(int(given) for given in (random, count, 1) if given is not None)
    sweep = RandomSweep(puzzle, size, int(seed))  # It checks the size and the seed for all three.
    if length is not None:
        return boards_of_length(puzzle, length, size, sweep.seed, workers, watcher)
    spans = ((at, min(at + MOST_PAGE_ROWS, size)) for at in range(0, size, MOST_PAGE_ROWS))
    if walk is not None:
        return (walks(puzzle, walk, sweep.seed, *span) for span in spans)
    return (sweep.boards(*span) for span in spans)


def _need_one(choices: dict[str, object]) -> None:
    if sum(value is not None for value in choices.values()) != 1:
        *others, last = choices
        raise InputError(f"give exactly one of {', '.join(others)} and {last}")


def _bounds(ranks: str | range | tuple[int, int]) -> tuple[int, int]:
    if isinstance(ranks, range) and ranks.step == 1:
        return ranks.start, ranks.stop
    try:
        first, end = map(int, ranks.split(":") if isinstance(ranks, str) else ranks)
    except (TypeError, ValueError):
        raise InputError(f"--ranks is A:B, such as 0:1000, not {str(ranks)[:40]!r}") from None
    return first, end
