import csv
import io
import json

import numpy as np
import pyarrow.parquet as pq
import pytest

import tilesweep
from tests.reference import play
from tests.services.reading.rows import A, B, C, read
from tilesweep.services.reading import resolve_puzzle
from tilesweep.services.writing import (
    WriteOptions,
    result_bytes,
    write_boards,
)
from tilesweep.shared.errors import InputError
from tilesweep.shared.vocabulary import Format, Notation

COLUMNS = "id,board,shape,goal,rank,status,length,moves,lower_bound,nodes,seconds,cached,message"
UNSOLVABLE, SOLVED = "1 2 3 4 5 6 8 7 0", "1 2 3 4 5 6 7 8 0"
TEXTS = [
    "=1+1",
    "+x",
    "-x",
    "@x",
    "'=kept",
    "'",
    "#1",
    "// x",
    "a,b;c",
    'q"q',
    "two\nlines",
    "\u00e9\t\\",
    "-5",
    "007",
]
READABLE = [Format.CSV, Format.TSV, Format.JSONL, Format.PARQUET, Format.NPZ]


def written(boards, format, moves=Notation.BLANK, **options):
    pages = tilesweep.solve_many(boards, **options).pages
    columns = WriteOptions(
        moves, options.get("best_moves", False), options.get("all_solutions", False)
    )
    return b"".join(result_bytes(pages, format, columns))


def csv_rows(boards, **options):
    return list(
        csv.DictReader(io.StringIO(written(boards, Format.CSV, **options).decode(), newline=""))
    )


def test_every_row_has_the_documented_columns_in_input_order():
    rows = csv_rows([B, "1 1 1 2 2 2 3 3 0", "1 2 0 3", UNSOLVABLE, SOLVED])
    assert ",".join(rows[0]) == COLUMNS
    assert [(row["id"], row["shape"], row["status"], row["length"]) for row in rows] == [
        ("1", "3x3", "solved", "19"),
        ("2", "", "invalid", ""),
        ("3", "2x2", "solved", "1"),
        ("4", "3x3", "unsolvable", ""),
        ("5", "3x3", "solved", "0"),
    ]
    assert play(B.split(), 3, rows[0]["moves"]) == (1, 2, 3, 4, 5, 6, 7, 8, 0)
    assert rows[1]["message"] == "boards, row 2: tile 1 is repeated"
    assert rows[4]["rank"] == "46233"


def test_json_lines_and_parquet_hold_the_same_typed_rows():
    boards = [{"id": text, "board": board, "cost": 1.5} for text in TEXTS for board in (B, "")]
    pages = tilesweep.solve_many(boards).pages
    lines, table = (b"".join(result_bytes(pages, each)) for each in (Format.JSONL, Format.PARQUET))
    rows = [json.loads(line) for line in lines.splitlines()]
    assert rows == pq.read_table(io.BytesIO(table)).to_pylist()
    assert (rows[0]["rank"], rows[0]["length"], rows[0]["cost"]) == ("92306", 19, 1.5)


def test_the_moves_format_has_one_line_for_each_board():
    assert written([A, UNSOLVABLE, SOLVED, "no"], Format.MOVES) == b"r\nunsolvable\n\ninvalid\n"


@pytest.mark.parametrize(
    ("notation", "moves", "best"),
    [("blank", "rdr", "r"), ("tile", "lul", "l"), ("numbers", "4 5 8", "4")],
)
def test_the_notation_holds_for_every_column_of_moves(notation, moves, best):
    board = "1 2 3 0 4 6 7 5 8"
    (row,) = csv_rows([board], moves=Notation(notation), best_moves=True, all_solutions=True)
    assert (row["moves"], row["best_moves"], row["solutions"]) == (moves, best, moves)


def test_npz_holds_arrays_for_machine_learning():
    arrays = np.load(io.BytesIO(written([A, UNSOLVABLE, "no"], Format.NPZ, best_moves=True)))
    assert (arrays["boards"].dtype, arrays["lengths"].dtype) == (np.uint8, np.int16)
    assert arrays["boards"].tolist() == [
        [*map(int, A.split())],
        [*map(int, UNSOLVABLE.split())],
        [0] * 9,
    ]
    assert arrays["lengths"].tolist() == [1, -1, -1]
    assert arrays["status"].tolist() == ["solved", "unsolvable", "invalid"]
    assert arrays["best_moves"].tolist() == [[False, False, False, True], [False] * 4, [False] * 4]
    with pytest.raises(InputError, match="one size"):
        written([A, "1 2 0 3"], Format.NPZ)


def test_a_user_s_text_never_becomes_a_formula():
    rows = csv_rows(
        [{"id": text, "board": A, "=name": text} for text in ["=1", "+a", "-a", "@a", "\t=1", "-5"]]
    )
    assert [row["'=name"] for row in rows] == ["'=1", "'+a", "'-a", "'@a", "'\t=1", "-5"]
    assert rows[0]["id"] == "'=1"


def test_the_table_shows_what_matters_and_no_control_character():
    header, row = (
        written([{"id": "\x1b[2J", "board": B}], Format.TABLE, goal="snail", cache=False)
        .decode()
        .splitlines()
    )
    assert header.split()[:4] == ["id", "board", "goal", "status"]
    assert row.startswith(f" [2J  {B}  snail")


def test_a_column_that_clashes_with_a_result_s_is_renamed():
    (row,) = csv_rows([{"board": A, "length": "mine", "input_length": "older", "Status": "new"}])
    assert (row["length"], row["input_length"], row["input_Status"]) == ("1", "mine", "new")
    assert row["input_input_length"] == "older"


def test_a_key_that_first_appears_far_down_is_not_lost():
    boards = [{"board": A}] * 40_000 + [{"board": A, "late": 7}]
    assert csv_rows(boards)[-1]["message"] == "late: 7"


@pytest.mark.parametrize("format", READABLE)
def test_results_fed_back_give_the_same_boards_goals_and_ids(format):
    settings = [("2x3", "blank-last"), ("3x2", "snail"), ("2x3", "5 4 3 2 1 0")]
    records = [
        {"id": text, "board": "4 1 2 5 0 3", "shape": shape, "goal": goal}
        for text in TEXTS
        for shape, goal in settings
    ]
    content = written(
        [*records, {"id": "bad", "board": "1 1"}], format, best_moves=True, all_solutions=True
    )
    *rows, bad = read(content)
    assert [
        {"id": r.labels["id"], "board": r.board, "shape": r.shape, "goal": r.goal} for r in rows
    ] == records
    assert (bad.labels["id"], bad.board) == ("bad", None)


@pytest.mark.parametrize("format", READABLE)
def test_no_rows_make_a_file_that_reads_as_no_rows(format):
    assert read(written([], format)) == []


@pytest.mark.parametrize("name", ["boards.txt", "boards.csv.gz", "boards.npz", "boards.parquet"])
def test_unsolved_boards_are_written_so_that_they_read_back(tmp_path, name):
    boards = np.array([C.split()] * 3, np.uint8)
    write_boards([boards, boards], resolve_puzzle("4x4"), tmp_path / name)
    assert [row.board for row in read((tmp_path / name).read_bytes())] == [C] * 6
