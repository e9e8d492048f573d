import pytest

from tests.services.reading.rows import A, B, C, boards, read
from tilesweep.shared.errors import InputError

GRID_A, GRID_B = "1 2 3\n4 5 6\n7 0 8\n", "2 3 4\n1 5 0\n7 6 8\n"
CELLS_A, CELLS_B = A.replace(" ", ","), B.replace(" ", ",")
NUMBERED = ",".join(map(str, range(9)))


@pytest.mark.parametrize(
    "text",
    [
        f"{A}\n{B}",
        f"\ufeff{A}\r\n\r\n{B}\r\n",
        f"{A}\r{B}\r",
        f"# two boards\n{A} # first\n   \n// second\n{B}\n",
        f"2\n{A}\n{B}\n",
        f"3\n{A}\n3\n{B}\n",
        f"Week 3 boards\n=====\n{A}\n{B}\n",
        f"Board\n{A}\n{B}\n",
        f"[{CELLS_A}],\n[{CELLS_B}]\n",
        f"1. {A}\n2. {B}\n",
        f"easy: {CELLS_A}\nhard: {CELLS_B}\n",
        f"{CELLS_A},1\n{CELLS_B},19\n",
        GRID_A + GRID_B,
        f"2\n\n{GRID_A}\n{GRID_B}",
        f"3 3\n{GRID_A}3 3\n{GRID_B}",
        f"Final exam\n{GRID_A}{GRID_B}",
        "1,2,3\n4,5,6\n7,,8\n\n2\t3\t4\n1\t5\t\n7\t6\t8\n",
        f"Puzzle 1: {A}\nPuzzle 2: {B}\n",
        f"Case #1:\n{GRID_A}Case #2:\n{GRID_B}",
        (GRID_A + "\n" + GRID_B).replace(" ", ""),
        (GRID_A + GRID_B).replace("\n", "\n\n"),
        f"{GRID_A}{B}\n",
        "[[1 2 3]\n [4 5 6]\n [7 0 8]]\n[[2 3 4]\n [1 5 0]\n [7 6 8]]\n",
        f"+---+---+---+\n| 1 | 2 | 3 |\n| 4 | 5 | 6 |\n| 7 | _ | 8 |\n+---+---+---+\n{GRID_B}",
        f"ID;Board\n1;{A}\n;\n2;{B}\n",
        f"sep=;\nMy boards;\n;\nid;TILES\n1;{A}\n2;{B}\n",
        f"name,layout,notes\na,{A},x\nb,{B}\n",
        f'id,board\n1,"{CELLS_A}"\n2,"{GRID_B}"\n',
        f'"student\nname",layout\na,{A}\nb,{B}\n',
        f"```json\n[[{CELLS_A}],\n[{CELLS_B}]]\n```",
        f"{NUMBERED.replace(',', '.0,')}.0,cost\n{CELLS_A},1\n{CELLS_B},19\n",
        f"{CELLS_A.replace(',', '.00,')}.00\n{CELLS_B.replace(',', '.000000,')}.000000\n",
        f"id,board\n1,{CELLS_A}\n2,{CELLS_B}\n",
        f"id,board\n1,{A}\nid,board\n2,{B},,\n",
        f"| id | board |\n|---|---|\n| 1 | {A} |\n| 2 | {B} |\n",
        f"a,b,c,d,e,f,g,h,i\n{CELLS_A}\n{CELLS_B}\n",
        f",{NUMBERED}\n0,{CELLS_A}\n1,{CELLS_B}\n",
        "t0,t1,t2,t3,t4,t5,t6,t7,t8\n1,2,3,4,5,6,7,,8\n2,3,4,1,5,x,7,6,8\n",
        "id state\n1 1234567x8\n2 23415x768\n",
        "rank,shape\n46232,3x3\n92306,3x3\n",
        f"rank,board\n5,{A}\n6,{B}\n",
    ],
)
def test_every_layout_gives_the_same_boards(text):
    assert boards(text) == [A, B]


@pytest.mark.parametrize(
    ("text", "line"),
    [
        (f"{A}\n\n1 1 1 2 2 2 3 3 0\n{B}\n", 3),
        (f"board,id\n{A},1\n#N/A,2\n{B},3\n", 3),
        (f"{A}\nnonsense\n{B}\n", 2),
        (f"{A}\n1 2 3 4 5 0\n{B}\n", 2),
        (f"{GRID_A}1 2 3\n4 5 0\n7 8 5\n{GRID_B}", 4),
        (f"3\n{GRID_A}3\n1 2 3\n4 5 0\n3\n{GRID_B}", 6),
        (f'id,board,note\n1,{A},"two\nlines"\n2,,\n3,{B},\n', 4),
        (f"id,board,note\n1,{A},\n2,{A},one, two\n3,{B},\n", 3),
        (f'id,board\n1,{A}\n2,"1 2\n3,{B}\n', 3),
        (f"1 {A}\n2 1 2 3 4 5 6 7 8\n3 {B}\n", 2),
        (f"a,b,c,d,e,f,g,h,i\n{CELLS_A}\n1,2,3,4,5,6,7,8\n{CELLS_B}\n", 3),
    ],
)
def test_a_bad_row_is_invalid_by_its_line_and_spares_the_others(text, line):
    rows = read(text, name="set.txt")
    assert [row.board for row in rows] == [A, None, B]
    assert rows[1].fault.startswith(f"set.txt, line {line}: ")


@pytest.mark.parametrize(
    "first", ["23415", "1 2 3 4 5 6 7 8 foo", "1 2 3 4 5 6 7 8 0 5", "23415y768"]
)
def test_a_mistyped_first_board_is_not_taken_for_a_title(first):
    assert boards(f"{first}\n{A}\n") == [None, A]
    assert boards(first) == [None]


def test_a_mistyped_first_row_is_not_taken_for_a_header():
    assert boards(f"a,1 2 3 4 5 6 7 8 8\nb,{A}\nc,{B}\n") == [None, A, B]


@pytest.mark.parametrize(
    ("row", "between", "rule"),
    [
        ("| {} |", " | ", "+---+---+---+\n"),
        ("|{}|", "|", ""),
        ("\u2502 {} \u2502", " ", "\u2500\u2500\u2500\n"),
        ("\u2551{}\u2551", "\u2551", "\u2560\u2550\u2563\n"),
        ("{}", " ", ""),
    ],
)
@pytest.mark.parametrize("side", [3, 4])
def test_a_drawn_grid_may_leave_its_blank_empty(row, between, rule, side):
    tiles = range(1, side * side)
    expected = [[*tiles[:at], 0, *tiles[at:]] for at in range(side * side)]

    def drawn(board):
        cells = [str(tile or "").rjust(side - 2) for tile in board]
        lines = [between.join(cells[at : at + side]) for at in range(0, len(cells), side)]
        return rule + "".join(f"{row.format(line)}\n{rule}" for line in lines)

    texts = [" ".join(map(str, board)) for board in expected]
    assert boards("\n".join(map(drawn, expected * 3))) == texts * 3
    assert [boards(drawn(board)) for board in expected] == [[text] for text in texts]


def test_a_short_row_among_unaligned_ones_is_not_given_a_blank():
    assert boards("1 2 3 4\n10 11 12\n5 6 7 8\n9 13 14 15\n") == [None]


def test_a_skipped_title_is_mentioned():
    notes = []
    read(f"Week 3\n{A}\n", notes=notes)
    assert notes == ["input, line 1: skipped 'Week 3' as a title"]


def test_a_compact_board_in_a_cell_keeps_its_leading_zero():
    assert boards("id,board\n1,012345678\n") == ["0 1 2 3 4 5 6 7 8"]


def test_ids_and_other_columns_are_kept_as_they_are():
    rows = read(f'Id,board,Notes,cost\n007,{A},"a, ""b""\nc",1.50\n#2,{B},Zo\u00eb,\n# gone,,,\n')
    assert [row.labels for row in rows] == [
        {"id": "007", "Notes": 'a, "b"\nc', "cost": "1.50"},
        {"id": "#2", "Notes": "Zo\u00eb", "cost": ""},
    ]


def test_a_row_s_own_shape_and_goal_win_over_the_options():
    text = f"board,Shape,Goal\n4 1 2 5 0 3,3x2,\n{A},,snail\n{C},,\n{A},,012345678\n{A},,nowhere\n"
    rows = read(text, goal="blank-first")
    assert [(row.shape, row.goal) for row in rows[:4]] == [
        ("3x2", "blank-first"),
        ("3x3", "snail"),
        ("4x4", "blank-first"),
        ("3x3", "blank-first"),
    ]
    assert "'nowhere'" in rows[4].fault


@pytest.mark.parametrize("text", [f"{A}\n{C}\n{B}\n", f"7 {A}\n8 {C}\n9 {B}\n"])
def test_a_file_may_mix_shapes(text):
    assert boards(text) == [A, C, B]


def test_grids_may_be_rectangles_or_begin_with_a_smaller_board():
    text = "4 1 2\n5 0 3\n1 2 3\n4 0 5\n\n1 2 3 0\n5 6 7 4\n9 10 11 8\n13 14 15 12\n\n4 1\n2 5\n0 3"
    assert [row.shape for row in read(text)] == ["2x3", "2x3", "4x4", "3x2"]


@pytest.mark.parametrize(
    "text",
    [
        f"Start:\n{GRID_A}Goal state:\n1 2 3\n8 0 4\n7 6 5\n",
        f"start = {A}\ngoal = 1 2 3 8 0 4 7 6 5\n",
        f"Goal: snail\n{A}\n",
        f"start,goal\n{A},123804765\n",
        f"start,end\n{A},123804765\n",
        f"# board,goal\n{A},snail\n",
    ],
)
def test_a_goal_that_the_file_states_is_no_board_to_solve(text):
    assert [(row.board, row.goal) for row in read(text)] == [(A, "snail")]


@pytest.mark.parametrize(
    "text", ["3x2\n{0}\n{0}", "board,size\n{0},3x2\n{0},3x2", "board,rows,cols\n{0},3,2\n{0},3,2"]
)
def test_a_file_may_state_a_rectangle_s_shape(text):
    assert [row.shape for row in read(text.format("4 1 2 5 0 3"))] == ["3x2", "3x2"]


def test_a_faulty_board_is_not_replaced_by_another_column_s():
    assert boards(f"board,mirrored\n1 2 3 4 5 6 7 8 8,{B}\n") == [None]


def test_cell_columns_follow_their_numbers():
    (row,) = read("r1c1,r2c1,r1c2,r2c2,r1c3,r2c3\n4,5,1,0,2,3\n")
    assert (row.board, row.shape) == ("4 1 2 5 0 3", "2x3")


@pytest.mark.parametrize(
    "text", ["46232\n92306\n", "Rank\n46232\n92306\n", 'id,rank\n1,"46,232"\n2,92306.0']
)
def test_ranks_are_read_with_a_shape(text):
    assert boards(text, shape="3x3") == [A, B]
    with pytest.raises(InputError, match="--shape"):
        read(text)


@pytest.mark.parametrize(
    ("text", "fix"),
    [
        ("4 1 2 5 0 3\n", "line 1: .*--shape"),
        (f"{NUMBERED}\n{CELLS_A}\n", "--header or --no-header"),
        (f"before,after\n{A},{B}\n", "name the one to solve"),
        ("name,depth\na,1\nb,2\n", "name one 'board'"),
        (f"{A},{B}\n", "Add a header"),
        (f"id  board              goal\n1   {A}  snail\n", "use CSV"),
    ],
)
def test_input_with_two_readings_stops_and_names_the_fix(text, fix):
    with pytest.raises(InputError, match=fix):
        read(text, name="boards.csv")


def test_the_header_option_settles_a_numbered_first_row():
    text = f"{NUMBERED}\n{CELLS_A}\n"
    assert boards(text, name="boards.csv", header=True) == [A]
    assert boards(text, name="boards.csv", header=False) == ["0 1 2 3 4 5 6 7 8", A]


@pytest.mark.parametrize("row", ["{board}", "{at} {board}", '{at},"a\nb",{board}', "{at};{cells}"])
def test_line_numbers_and_rows_hold_across_a_long_file(row):
    count = 50_000
    lines = [row.format(at=at, board=B, cells=B.replace(" ", ";")) for at in range(count)]
    lines[-2] = lines[-2].replace("8", "7")
    header = "id,note,board\n" * ("\n" in row)
    rows = read(header + "\n".join(lines))
    assert [each.board for each in rows] == [B] * (count - 2) + [None, B]
    line = 2 * count - 2 if header else count - 1
    assert rows[-2].fault == f"input, line {line}: tile 7 is repeated"


@pytest.mark.parametrize("above", ["", "\n3\n"])
def test_a_long_file_of_grids_may_break_its_pattern_late(above):
    pair = above + GRID_A + above + GRID_B
    rows = read("32000\n" + pair * 16_000 + "\n1 2 3\n4 5 5\n7 8 0\n\n4 1\n2 5\n0 3\n")
    assert [row.board for row in rows] == [A, B] * 16_000 + [None, "4 1 2 5 0 3"]
    assert rows[-2].fault == f"input, line {pair.count(chr(10)) * 16_000 + 3}: tile 5 is repeated"


def test_a_goal_after_boards_that_are_already_on_their_way_is_refused():
    with pytest.raises(InputError, match="goes before them"):
        read(GRID_A * 40_000 + "Goal: snail\n")
