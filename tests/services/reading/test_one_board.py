import numpy as np
import pytest

from tilesweep.services.reading import ReadOptions, read_board, read_rank, resolve_puzzle
from tilesweep.shared.errors import InputError

TILES = [2, 3, 4, 1, 5, 0, 7, 6, 8]


@pytest.mark.parametrize(
    "board",
    [
        *(f"2 3 4 1 5 {blank} 7 6 8" for blank in ["0", "00", "x", "X", "_", "-", "."]),
        *(f"23415{blank}768" for blank in "0xX_-."),
        "2,3,4,1,5,0,7,6,8",
        "2;3;4;1;5;0;7;6;8",
        "2-3-4-1-5-0-7-6-8",
        " 02 03 04\t01 05 00  07 06 08 # easy",
        "2 3 4/1 5 0/7 6 8",
        "234/15x/768",
        "234 150 768",
        "2 3 4\n1 5 0\n7 6 8\n",
        "((2, 3, 4), (1, 5, None), (7, 6, 8))",
        "[[2 3 4]\n [1 5 0]\n [7 6 8]]",
        "[2. 3. 4. 1. 5. 0. 7. 6. 8.]",
        '="234150768"',
        "\uff12 3\u00a04 1 5 0 7 6 8",
        TILES,
        tuple(map(str, TILES)),
        [[2, 3, 4], [1, 5, None], [7, 6, 8]],
        [[2, 3, 4], [1, 5, " "], [7, 6, 8]],
        ["2 3 4", "1 5 x", "7 6 8"],
        np.array(TILES, float),
        np.array(TILES).reshape(3, 3),
        list(np.array(TILES).reshape(3, 3)),
    ],
    ids=repr,
)
def test_a_board_is_read_however_it_is_spelled(board):
    puzzle, boards = read_board(board)
    assert (str(puzzle.shape), puzzle.goal_name, boards.tolist()) == ("3x3", "blank-last", [TILES])


@pytest.mark.parametrize(
    ("board", "cause"),
    [
        ("1 1 1 2 2 2 3 3 0", "tile 1 is repeated"),
        ("1 2 3 4 5 6 7 x 0", "the blank is repeated"),
        ("1 2 3 4 5 6 7 8 9", "no blank"),
        ("12345678", "drops a leading 0"),
        ("1 2 3 4 5 6 7 9 0", "tile 8 is missing"),
        ("1 2 3 4 5 6 7 -8 0", "'-8' is no tile"),
        ("1 2 3 4 5 6 7 8.5 0", "'8.5' is no tile"),
        ("1 2 3/4 5/6 7 8 0", "rows have 2 and 4 tiles"),
        ("1 2 3 4 0", "5 tiles fill no board"),
        ("4 1 2 5 0 3", "2x3 or 3x2: give --shape"),
        ("1.23457E+15", "rounded"),
        ("", "no board"),
        (list(range(289)), "4 to 256 tiles"),
    ],
)
def test_a_faulty_board_is_refused_with_its_cause(board, cause):
    with pytest.raises(InputError, match=cause):
        read_board(board)


@pytest.mark.parametrize(
    ("board", "options", "shape"),
    [
        ("4 1 2 5 0 3", {"shape": "2x3"}, "2x3"),
        ("4 1 2 5 0 3", {"shape": (3, 2)}, "3x2"),
        ("4 1/2 5/0 3", {}, "3x2"),
        ("4 1 2 5 0 3", {"goal": "0 1 2/3 4 5"}, "2x3"),
    ],
)
def test_a_rectangle_takes_its_shape_from_whatever_states_it(board, options, shape):
    assert str(read_board(board, ReadOptions(**options))[0].shape) == shape


def test_a_shape_that_contradicts_the_board_s_rows_is_refused():
    with pytest.raises(InputError, match="3x2 or 2x3"):
        read_board("4 1/2 5/0 3", ReadOptions(shape="2x3"))


def test_a_list_of_each_tile_s_cell_is_inverted():
    assert read_board("3 0 1 2", ReadOptions(order="cell-of-tile"))[1].tolist() == [[1, 2, 3, 0]]


def test_a_goal_is_a_name_or_a_board():
    assert resolve_puzzle("3x3", "Blank_First") == resolve_puzzle(None, "012345678")
    assert resolve_puzzle(None, [[1, 2, 3], [8, 0, 4], [7, 6, 5]]).goal_name == "snail"
    with pytest.raises(InputError, match="blank-last, blank-first, snail or a board"):
        resolve_puzzle("3x3", "spiral")


def test_a_rank_is_read_unless_it_is_rounded_or_too_large():
    assert read_rank("46233", ReadOptions("3x3"))[1].tolist() == [[1, 2, 3, 4, 5, 6, 7, 8, 0]]
    for rank, shape, cause in [
        ("362880", "3x3", "too large"),
        ("1.40160E+12", "4x4", "rounded"),
        ("647478071469567000000000", "5x5", "rounded"),
        ("-1", "3x3", "whole number"),
        ("5", None, "--shape"),
    ]:
        with pytest.raises(InputError, match=cause):
            read_rank(rank, ReadOptions(shape))
