import numpy as np
import pytest

from tilesweep.services.cluster import Client
from tilesweep.shared.boards.moves import pack, spell
from tilesweep.shared.boards.puzzle import Puzzle
from tilesweep.shared.boards.shape import Shape
from tilesweep.shared.boards.sweeps import RandomSweep, RankSweep
from tilesweep.shared.errors import FormatVersionError, ServiceError
from tilesweep.shared.vocabulary import Status
from tilesweep.shared.work.answers import Answers

FIFTEEN = Puzzle.named(Shape(4, 4))


@pytest.fixture
def cache(redis_server):
    with Client(redis_server.url) as client:
        yield client.cache


def made_up(puzzle, count, longest=80):
    """Distinct boards with arbitrary answers: the cache stores what it is given."""
    boards = np.unique(RandomSweep(puzzle, count).boards(0, count), axis=0)
    random = np.random.default_rng(0)
    answers = Answers.pending(len(boards))
    answers.records["status"] = Status.SOLVED
    answers.records["length"] = random.integers(0, longest + 1, len(boards))
    answers.records["nodes"] = random.integers(0, 2**40, len(boards))
    codes = random.integers(0, 4, (len(boards), longest), np.uint8)
    answers.moves = pack(codes * (np.arange(longest) < answers.records["length"][:, np.newaxis]))
    return boards, answers


def contents(boards, answers):
    records = answers.records
    return {
        board.tobytes(): (spell(moves, length), nodes)
        for board, moves, length, nodes in zip(
            boards, answers.moves, records["length"], records["nodes"], strict=True
        )
    }


@pytest.mark.parametrize(
    ("shape", "count", "longest"),
    [("2x2", 50, 6), ("3x3", 9000, 31), ("4x4", 9000, 80), ("5x5", 50, 150), ("16x16", 9, 2000)],
)
def test_what_is_put_is_got_counted_and_scanned(cache, shape, count, longest):
    puzzle = Puzzle.named(Shape.parse(shape))
    boards, answers = made_up(puzzle, count, longest)
    stored = np.arange(0, len(boards), 2)
    for _ in range(2):
        cache.put(puzzle, boards[stored], answers.take(stored))

    found = cache.get(puzzle, boards)
    expected = contents(boards[stored], answers.take(stored))
    assert found.where(Status.SOLVED).tolist() == stored.tolist()
    assert contents(boards[stored], found.take(stored)) == expected
    assert cache.counts() == {puzzle: len(stored)}
    scanned = [item for _, *batch in cache.scan() for item in contents(*batch).items()]
    assert sorted(scanned) == sorted(expected.items())


def test_goals_and_shapes_of_the_same_tiles_are_kept_apart(cache):
    wide = Puzzle.named(Shape(2, 3))
    boards, answers = made_up(wide, 20)
    cache.put(wide, boards, answers)
    for other in (Puzzle.named(Shape(3, 2)), Puzzle.named(Shape(2, 3), "blank-first")):
        assert not cache.get(other, boards).records["cached"].any()


def test_clear_frees_the_cache_and_nothing_else(cache, redis_server):
    redis_server.redis.set("another program's", 1)
    boards, answers = made_up(FIFTEEN, 1000)
    cache.put(FIFTEEN, boards, answers)
    assert cache.stored_bytes() > 1000 * 20
    cache.clear()
    assert (cache.counts(), cache.stored_bytes()) == ({}, 0)
    assert not cache.get(FIFTEEN, boards).records["cached"].any()
    assert redis_server.redis.exists("another program's")


def test_boards_of_neighbouring_ranks_spread_over_the_buckets(cache, redis_server):
    _, answers = made_up(FIFTEEN, 5000)
    cache.put(FIFTEEN, RankSweep.whole(FIFTEEN).boards(0, 5000), answers)
    assert redis_server.redis.dbsize() > 4900


def test_the_cache_stops_growing_at_its_share_of_memory(cache, redis_server):
    used = redis_server.redis.info("memory")["used_memory"]
    redis_server.redis.config_set("maxmemory", int(1.5 * used))
    with pytest.raises(ServiceError, match=r"cache is full.*50%"):
        cache.put(FIFTEEN, *made_up(FIFTEEN, 10))
    assert cache.counts() == {}


def test_a_newer_format_is_refused_by_name(cache, redis_server):
    redis_server.redis.set("tilesweep:cache:format", 99)
    with pytest.raises(FormatVersionError, match="version 99"):
        cache.get(FIFTEEN, made_up(FIFTEEN, 1)[0])
