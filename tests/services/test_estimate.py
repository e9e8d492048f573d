from itertools import combinations

import numpy as np
import pytest

import tilesweep
from tests.reference import distances
from tests.strategies import puzzle_of, seeded_boards

TEXTBOOK = "7 2 4 5 0 6 8 3 1"


def plain_linear_conflict(board, goal, columns):
    """By the definition: the fewest tiles whose leaving puts each line in order."""
    tiles = [
        (divmod(cell, columns), divmod(goal.index(tile), columns))
        for cell, tile in enumerate(board)
        if tile
    ]
    total = sum(abs(at[0] - home[0]) + abs(at[1] - home[1]) for at, home in tiles)
    for axis in (0, 1):
        for line in {at[axis] for at, _ in tiles}:
            homes = [home for at, home in tiles if at[axis] == home[axis] == line]
            runs = (run for size in range(len(homes) + 1) for run in combinations(homes, size))
            total += 2 * (len(homes) - max(len(run) for run in runs if list(run) == sorted(run)))
    return total


def test_the_textbook_board_has_the_textbook_estimates():
    assert tilesweep.estimate(TEXTBOOK, heuristic="misplaced", goal="blank-first") == 8
    assert tilesweep.estimate(TEXTBOOK, heuristic="manhattan", goal="blank-first") == 18
    assert tilesweep.estimate(TEXTBOOK, heuristic="pdb", goal="blank-first") == 26


def test_on_every_8_puzzle_the_heuristics_are_admissible_and_in_order():
    exact = distances(puzzle_of("3x3").goal, 3)
    boards, lengths = np.array(list(exact), np.uint8), np.array(list(exact.values()))
    h1, h2, conflict, whole = (
        tilesweep.estimate_many(boards, name)
        for name in ("misplaced", "manhattan", "linear-conflict", "pdb")
    )
    halves = tilesweep.estimate_many(boards, partition="1 2 3 4/5 6 7 8")
    assert len(boards) == 181_440
    assert ((h1 <= h2) & (h2 <= conflict) & (conflict <= lengths)).all()
    assert ((h2 <= halves) & (halves <= lengths)).all()
    assert (whole == lengths).all()


def test_patterns_of_one_tile_each_are_manhattan_distance():
    boards = seeded_boards(puzzle_of("3x3"), 200)
    alone = tilesweep.estimate_many(boards, partition="1/2")
    assert alone.tolist() == tilesweep.estimate_many(boards, "manhattan").tolist()


@pytest.mark.parametrize(("shape", "goal"), [("3x3", "blank-last"), ("3x6", "snail")])
def test_linear_conflict_is_what_its_definition_says(shape, goal):
    puzzle = puzzle_of(shape, goal)
    boards = seeded_boards(puzzle, 300)
    plain = [plain_linear_conflict(board, puzzle.goal, puzzle.shape.columns) for board in boards]
    assert tilesweep.estimate_many(boards, shape=shape, goal=goal).tolist() == plain


def test_only_tables_refuse_an_unsolvable_board():
    assert tilesweep.estimate("2 1 3 4 5 6 7 8 0", "manhattan") == 2
    with pytest.raises(tilesweep.InputError, match="unsolvable"):
        tilesweep.estimate("2 1 3 4 5 6 7 8 0", "pdb")


def test_bad_input_is_named():
    with pytest.raises(tilesweep.InputError, match=r"--heuristic.*manhattan"):
        tilesweep.estimate(TEXTBOOK, "euclid")
    with pytest.raises(tilesweep.InputError, match="row 2"):
        tilesweep.estimate_many([TEXTBOOK, "1 1 3 4 5 6 7 8 0"])
