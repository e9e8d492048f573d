import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.reference import data_boards
from tests.strategies import engine_of, optimal_lengths, puzzle_of, replayed_search, seeded_boards
from tilesweep.shared.vocabulary import Status
from tilesweep.worker.strategies.anytime.thin_boards import least_length
from tilesweep.worker.strategies.heuristics import estimates, manhattan


def search(puzzle, boards, **limits):
    return replayed_search(engine_of(puzzle, "anytime"), puzzle, boards, **limits)


@st.composite
def puzzles(draw):
    rows, columns = draw(st.integers(2, 7)), draw(st.integers(2, 7))
    return puzzle_of(f"{rows}x{columns}", draw(st.permutations(range(rows * columns))))


@given(puzzles())
def test_any_shape_and_goal_has_a_solution_with_no_search_at_all(puzzle):
    records = search(puzzle, seeded_boards(puzzle, 10), node_limit=1).records
    assert (records["length"] >= records["lower_bound"]).all()
    assert np.isin(records["status"], [Status.SOLVED, Status.UNPROVEN]).all()


@pytest.mark.parametrize("shape", ["10x10", "16x16", "4x40"])
def test_more_search_shortens_the_solution_of_a_large_board(shape):
    puzzle = puzzle_of(shape)
    boards = seeded_boards(puzzle, 1)
    first, later = (search(puzzle, boards, node_limit=n).records[0] for n in (1, 10_000_000))
    assert first["status"] == later["status"] == Status.UNPROVEN
    assert 0 < first["lower_bound"] <= later["lower_bound"] < later["length"] < first["length"]


def test_without_a_limit_the_bounds_meet_at_the_optimal_length():
    puzzle = puzzle_of("2x4", "snail")
    boards = np.vstack([puzzle.goal_board, seeded_boards(puzzle, 40)])
    records = search(puzzle, boards).records
    assert records["length"].tolist() == optimal_lengths(puzzle, boards)
    assert (records["status"] == Status.SOLVED).all()


def test_with_no_tables_it_proves_published_lengths_and_builds_none(monkeypatch):
    monkeypatch.setattr("tilesweep.worker.strategies.catalogue.is_built", lambda puzzle: False)
    monkeypatch.delattr("tilesweep.worker.strategies.catalogue.load_database")
    boards, lengths = data_boards("korf100.tsv")
    chosen = [11, 41, 54, 78]
    records = search(puzzle_of("4x4", "blank-first"), boards[chosen]).records
    assert records["length"].tolist() == [lengths[at] for at in chosen]
    assert (records["status"] == Status.SOLVED).all()


def test_24_puzzles_come_within_a_tenth_of_their_published_lengths():
    boards, lengths = data_boards("korf50_24.tsv")
    records = search(puzzle_of("5x5", "blank-first"), boards[:8], node_limit=6_000_000).records
    assert (records["lower_bound"] <= lengths[:8]).all()
    assert (records["length"] >= lengths[:8]).all()
    assert records["length"].sum() <= 1.1 * sum(lengths[:8])


@pytest.mark.parametrize("memory", [1, 10_000, 1_000_000])
def test_little_memory_still_gives_a_solution(memory, monkeypatch):
    monkeypatch.setenv("TILESWEEP_SEARCH_MEMORY", str(memory))
    puzzle = puzzle_of("6x6")
    records = search(puzzle, seeded_boards(puzzle, 2), node_limit=2_000_000).records
    assert (records["status"] == Status.UNPROVEN).all()


@pytest.mark.parametrize("goal", ["blank-last", "blank-first", "snail"])
@pytest.mark.parametrize("shape", ["2x128", "128x2", "3x85", "64x4"])
def test_the_thinnest_boards_have_a_solution_that_fits_a_row(shape, goal):
    puzzle = puzzle_of(shape, goal)
    [record] = search(puzzle, seeded_boards(puzzle, 1), node_limit=1).records
    assert record["status"] == Status.UNPROVEN
    assert record["length"] / record["lower_bound"] < 3


@pytest.mark.parametrize(
    ("shape", "goal"), [("2x4", "snail"), ("4x2", "blank-first"), ("3x3", "snail")]
)
def test_the_bound_for_thin_boards_is_never_too_high(shape, goal):
    puzzle = puzzle_of(shape, goal)
    boards = seeded_boards(puzzle, 2000)
    bounds = np.array([least_length(puzzle, board) for board in boards])
    assert (bounds <= optimal_lengths(puzzle, boards)).all()
    assert (bounds > estimates(manhattan(puzzle), boards)).any()


def test_a_board_with_no_solution_that_fits_a_row_says_so_without_a_limit():
    puzzle = puzzle_of("2x128")
    # Turned half round, every tile has to pass every other: 255 * 254 / 2 moves.
    board = puzzle.goal_board[::-1].copy()[np.newaxis]
    assert puzzle.solvable(board).all()
    answers = search(puzzle, board)
    assert answers.records["status"].tolist() == [Status.LIMIT]
    assert answers.records["lower_bound"][0] > 32_000
    assert "every solution has more than 32,000 moves" in answers.messages[0]
