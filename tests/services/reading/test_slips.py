"""Everyday slips spoil their own row, and no other."""

import io

import numpy as np
import pytest

from tests.services.reading.rows import A, B, C, boards, read, rows_of
from tilesweep.services.reading import ReadOptions, read_pages

GRID_A, GRID_B = "1 2 3\n4 5 6\n7 0 8\n", "2 3 4\n1 5 0\n7 6 8\n"


@pytest.mark.parametrize(
    "faulty",
    [
        "1 2\n4 5 6\n7 8 0\n",
        "1 2 3\n4 5\n7 8 0\n",
        "1 2 3\n4 5 6\n7 8\n",
        "1 2 3\n4 5 6 6\n7 8 0\n",
        "4 5 6\n7 8 0\n",
        "7 8 0\n",
    ],
)
@pytest.mark.parametrize("before", [1, 500])
def test_a_faulty_grid_is_one_row_and_takes_no_lines_from_the_next(faulty, before):
    text = "\n".join([GRID_B] * before + [faulty, GRID_A, GRID_B])
    assert boards(text) == [B] * before + [None, A, B]


@pytest.mark.parametrize("slip", ["", "oops", "#N/A", "#DIV/0!", "1 2 3 4 5 6 7 8 8"])
@pytest.mark.parametrize("first_id", ["1", "ann"])
def test_a_faulty_first_row_does_not_replace_the_header(slip, first_id):
    rows = read(f"id,layout,goal\n{first_id},{slip},snail\n2,{A},snail\n3,{B},snail\n")
    assert [(row.labels["id"], row.board, row.goal) for row in rows] == [
        (first_id, None, None),
        ("2", A, "snail"),
        ("3", B, "snail"),
    ]


@pytest.mark.parametrize("header", ["", "t0,t1,t2,t3,t4,t5,t6,t7,t8\n"])
@pytest.mark.parametrize("cells", ["#REF!,2,3,4,0,6,7,5,8", "1,2,3,0,#REF!,6,7,5,8"])
def test_a_failed_formula_is_no_comment_and_no_title(header, cells):
    sound = A.replace(" ", ",")
    rows = read(header + f"{cells}\n{sound}\n" * 2)
    assert [row.board for row in rows] == [None, A] * 2
    assert all(row.fault.endswith("failed here, with #REF!") for row in rows[::2])


def test_a_grid_with_a_missing_tile_says_so():
    fault = read(f"{GRID_B}\n1 2 3\n4 5\n7 8 0\n")[1].fault
    assert fault == "input, line 5: its rows have 2 and 3 tiles"


def test_grids_may_still_have_empty_lines_and_comments_within():
    assert boards((GRID_A + GRID_B).replace("\n", "\n\n")) == [A, B]
    assert boards(f"1 2 3\n# the middle\n4 5 6\n7 0 8\n\n{GRID_B}") == [A, B]


@pytest.mark.parametrize("delimiter", [" ", ","])
def test_the_default_text_of_numpy_is_read(delimiter):
    text = io.StringIO()
    np.savetxt(text, [list(map(int, C.split()))] * 40, delimiter=delimiter)
    assert boards(text.getvalue()) == [C] * 40


def test_a_mistyped_tile_among_arguments_is_not_taken_for_a_file():
    [row] = rows_of(read_pages(B.replace("0", "o").split(), ReadOptions()))
    assert row.fault == "the command line, board 1: 'o' is no tile"


def test_a_number_among_arguments_is_a_rank_if_there_is_a_shape():
    notes = []
    [row] = rows_of(read_pages(["92306"], ReadOptions("3x3"), notes.append))
    assert row.board == B
    assert notes == ["the command line, board 1: the numbers from here on are read as ranks"]
