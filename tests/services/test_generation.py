from collections import Counter

import numpy as np
import pytest

import tilesweep
from tests.reference import distances, published_histogram

EIGHT = (1, 2, 3, 4, 5, 6, 7, 8, 0)


def as_set(boards):
    return set(map(tuple, boards.tolist()))


@pytest.mark.parametrize("steps", [0, 1, 5, 30])
def test_a_walk_ends_within_its_steps_and_at_their_parity(steps):
    boards = tilesweep.generate("3x3", walk=steps, count=200)
    lengths = {distances(EIGHT, 3)[board] for board in as_set(boards)}
    assert all(length <= steps and (steps - length) % 2 == 0 for length in lengths)
    assert steps > 5 or lengths == {steps}, "a short walk never turns back"


def test_a_walk_picks_evenly_among_its_moves():
    first = Counter(tilesweep.generate("3x3", goal="snail", walk=1, count=8000).argmin(axis=1))
    assert sorted(first) == [1, 3, 5, 7]
    assert all(1850 < walks < 2150 for walks in first.values())


def test_a_walk_depends_only_on_the_seed_and_its_number():
    few, many = (tilesweep.generate("4x4", walk=40, count=n, seed=3) for n in (5, 40_000))
    assert np.array_equal(few, many[:5])
    assert not np.array_equal(few, tilesweep.generate("4x4", walk=40, count=5, seed=4))


@pytest.mark.parametrize("length", [0, 9, 31])
def test_a_small_shape_can_give_every_board_of_a_length(length):
    wanted = {board for board, distance in distances(EIGHT, 3).items() if distance == length}
    assert as_set(tilesweep.generate("3x3", length=length, count=len(wanted))) == wanted


def test_no_more_boards_are_given_than_a_length_has():
    boards = published_histogram("4x4")[12]
    with pytest.raises(tilesweep.InputError, match=f"at most {boards:,}"):
        tilesweep.generate("4x4", length=12, count=boards + 1)


@pytest.mark.parametrize(("shape", "length"), [("4x4", 25), ("4x4", 56), ("6x6", 21)])
def test_boards_far_from_the_goal_are_distinct_repeatable_and_of_their_length(shape, length):
    boards = tilesweep.generate(shape, length=length, count=20, seed=5)
    assert len(as_set(boards)) == 20
    assert set(tilesweep.solve_many(boards).lengths) == {length}
    assert np.array_equal(
        boards, tilesweep.generate(shape, length=length, count=20, seed=5, workers=1)
    )


@pytest.mark.parametrize(
    "shape", ["2x2", "2x3", "2x4", "3x3", "2x5", "2x6", "3x4", "2x7", "3x5", "2x8", "4x4"]
)
def test_the_largest_length_offered_is_one_that_enough_boards_have(shape):
    histogram = published_histogram(shape)
    total = sum(histogram.values())
    rare = total / 10_000 if total > 2_000_000 else 0
    longest = max(length for length, boards in histogram.items() if boards >= rare)
    with pytest.raises(tilesweep.InputError, match=f"from 0 to {longest} "):
        tilesweep.generate(shape, length=longest + 1)
