import math
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.reference import distances
from tilesweep.shared.boards.moves import LETTERS, pack, spell, unpack
from tilesweep.shared.boards.puzzle import Puzzle
from tilesweep.shared.boards.ranks import rank, unrank
from tilesweep.shared.boards.shape import Shape
from tilesweep.shared.boards.sweeps import RandomSweep, RankSweep
from tilesweep.shared.errors import InputError, TooLargeError


def every_board(cells):
    return np.array(list(permutations(range(cells))), np.uint8)


def test_a_rank_is_the_place_in_dictionary_order():
    assert rank(every_board(8)).tolist() == list(range(math.factorial(8)))
    assert rank(np.array([[1, 2, 3, 4, 5, 6, 7, 8, 0]], np.uint8)).tolist() == [46233]


@pytest.mark.parametrize("cells", [4, 16, 20, 21, 25, 256])
@given(data=st.data())
def test_ranks_are_exact_at_any_size(cells, data):
    tiles = data.draw(st.permutations(range(cells)))
    expected = sum(
        sum(later < tile for later in tiles[cell:]) * math.factorial(cells - 1 - cell)
        for cell, tile in enumerate(tiles)
    )
    ranks = rank(np.array([tiles], np.uint8))
    assert ranks.tolist() == [expected]
    assert unrank(ranks, cells).tolist() == [tiles]


@pytest.mark.parametrize("goal", ["blank-last", "blank-first", "snail"])
@pytest.mark.parametrize("shape", [(2, 2), (2, 3), (3, 2), (2, 4), (4, 2)])
def test_solvable_boards_are_those_that_a_search_reaches(shape, goal):
    puzzle = Puzzle.named(Shape(*shape), goal)
    boards = every_board(puzzle.shape.cells)
    solvable = {tuple(board) for board in boards[puzzle.solvable(boards)].tolist()}
    assert solvable == distances(puzzle.goal, shape[1]).keys()


def test_the_snail_spirals_clockwise():
    assert list(Puzzle.named(Shape(3, 4), "snail").goal) == [1, 2, 3, 4, 10, 11, 0, 5, 9, 8, 7, 6]


@pytest.mark.parametrize(
    ("text", "error"), [("4", InputError), ("1x9", InputError), ("17x16", TooLargeError)]
)
def test_a_bad_shape_is_refused(text, error):
    with pytest.raises(error):
        Shape.parse(text)


@given(st.text(LETTERS, max_size=40))
def test_moves_survive_packing(moves):
    codes = np.array([[LETTERS.index(move) for move in moves]], np.uint8)
    packed = pack(codes)
    assert spell(packed[0], len(moves)) == moves
    assert unpack(packed)[:, : len(moves)].tolist() == codes.tolist()


def test_a_random_board_depends_on_its_seed_and_number_alone():
    puzzle = Puzzle.named(Shape(4, 4))
    # Users cite seeds, so these boards are the same in every release.
    assert RandomSweep(puzzle, 10**9, seed=7).boards(123_456_789, 123_456_790).tolist() == [
        [7, 2, 1, 8, 6, 15, 10, 5, 0, 4, 14, 9, 12, 3, 13, 11]
    ]
    whole = RandomSweep(puzzle, 100, seed=7).boards(0, 100)
    assert np.array_equal(whole[40:60], RandomSweep(puzzle, 60, seed=7).boards(40, 60))


def test_random_boards_are_uniform_over_the_solvable_ones():
    puzzle = Puzzle.named(Shape(2, 3))
    boards = RandomSweep(puzzle, 360_000, seed=1).boards(0, 360_000)
    distinct, counts = np.unique(boards, axis=0, return_counts=True)
    assert set(map(tuple, distinct.tolist())) == distances(puzzle.goal, 3).keys()
    assert ((counts - 1000) ** 2 / 1000).sum() < 447  # Chi-square's 99.9% point, at 359 degrees.


@given(st.lists(st.integers(0, 720), min_size=2, max_size=2).map(sorted), st.integers(0, 360))
def test_a_rank_sweep_numbers_the_solvable_boards_in_its_range(ends, start):
    puzzle = Puzzle.named(Shape(2, 3))
    in_range = every_board(6)[slice(*ends)].tolist()
    expected = [board for board in in_range if tuple(board) in distances(puzzle.goal, 3)]
    sweep = RankSweep(puzzle, *ends)
    start = min(start, sweep.size)
    assert sweep.size == len(expected)
    assert sweep.boards(start, sweep.size).tolist() == expected[start:]
