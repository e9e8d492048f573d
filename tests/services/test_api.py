import io
import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import tilesweep
from tests.reference import distances, play, slide
from tilesweep.shared.work.pages import MOST_PAGE_ROWS

EIGHT = (1, 2, 3, 4, 5, 6, 7, 8, 0)
TILES = [2, 3, 4, 1, 5, 0, 7, 6, 8]
MIXED = ["2 3 4 1 5 x 7 6 8", "1 1 2 3", "1 2 3 4 5 6 8 7 x", "1 2 3 4 5 6 7 8 x"]


@pytest.mark.parametrize(
    "board", [MIXED[0], TILES, np.array(TILES), np.reshape(TILES, (3, 3)).tolist()]
)
def test_solve_takes_a_board_in_any_form(board):
    result = tilesweep.solve(board)
    assert (result.status, result.length, result.board) == ("solved", 19, "2 3 4 1 5 0 7 6 8")
    assert play(TILES, 3, result.moves) == EIGHT


@pytest.mark.parametrize(
    ("board", "options", "cause"),
    [
        ("1 1 2 3", {}, "tile 1"),
        (TILES, {"algorithm": "magic"}, "--algorithm"),
        (TILES, {"colour": []}, "colour"),
    ],
)
def test_solve_raises_for_bad_input(board, options, cause):
    with pytest.raises(ValueError, match=cause):
        tilesweep.solve(board, **options)


def test_results_are_arrays_in_input_order():
    results = tilesweep.solve_many(iter(MIXED))
    assert results.status.tolist() == ["solved", "invalid", "unsolvable", "solved"]
    assert (results.lengths.dtype, results.lengths.tolist()) == (np.int16, [19, -1, -1, 0])
    assert (results.boards.dtype, results.boards[0].tolist()) == (np.uint8, TILES)
    assert results.moves.tolist() == [results[0].moves, "", "", ""]
    assert [row.moves for row in results[1:]] == [None, None, ""]
    assert repr(results) == "<Results: 1 invalid, 2 solved, 1 unsolvable>"


def test_no_boards_give_empty_results():
    results = tilesweep.solve_many([])
    assert (list(results), len(results.moves), len(results.to_arrow())) == ([], 0, 0)


@pytest.mark.parametrize("options", [{}, {"best_moves": True}, {"all_solutions": True}])
def test_a_row_has_the_same_columns_as_a_file(tmp_path, options):
    results = tilesweep.solve_many(MIXED, **options)
    results.write(tmp_path / "rows.jsonl")
    written = list(map(json.loads, (tmp_path / "rows.jsonl").read_text().splitlines()))
    assert [row.as_dict() for row in results] == written == results.to_arrow().to_pylist()
    assert tilesweep.solve(TILES, **options).as_dict().keys() == written[0].keys()


def test_a_column_whose_type_changes_late_becomes_text():
    record = {"board": "1 2 0 3", "moves": "r"}
    records = [record | {"mark": 1}] * MOST_PAGE_ROWS + [record | {"mark": "a", "late": 2}]
    solved, graded = tilesweep.solve_many(records), tilesweep.verify(records)
    for table in solved.to_arrow(), graded.table:
        assert table.select(["mark", "late"])[-2:].to_pylist() == [
            {"mark": "1", "late": None},
            {"mark": "a", "late": 2},
        ]


@pytest.mark.parametrize("content", [str.encode, io.StringIO, lambda t: io.BytesIO(t.encode())])
def test_bytes_and_open_files_are_read_as_a_file_is(content):
    [result] = tilesweep.solve_many(content(f"id,board\na,{MIXED[0]}\n\n"))
    assert (result.id, result.length) == ("a", 19)


def test_best_moves_are_those_that_get_closer():
    boards, distance = tilesweep.generate("3x3", random=200), distances(EIGHT, 3)
    expected = [
        [distance.get(slide(board, 3, move)) == distance[board] - 1 for move in "udlr"]
        for board in map(tuple, boards.tolist())
    ]
    results = tilesweep.solve_many(boards, best_moves=True)
    assert results.best_moves.tolist() == expected
    assert [move in results[0].best_moves for move in "udlr"] == expected[0]


def test_a_notebook_shows_the_users_text_as_text(tmp_path):
    path = tmp_path / "boards.csv"
    path.write_text("id,board,group\n<script>,123456708,a\n2,<b>,b\n")
    results = tilesweep.solve_many(path)
    assert (results[0].id, results[0].extra) == ("<script>", {"group": "a"})
    assert "&lt;script&gt;" in results._repr_html_()
    assert "<b>" not in results._repr_html_() + results[1]._repr_html_()
    assert "1. right" in results[0]._repr_html_()


def test_lookup_sees_what_solve_cached_in_the_current_home(tmp_path, monkeypatch):
    tilesweep.solve(TILES, cache=False)
    assert tilesweep.lookup(TILES) is None
    solved = tilesweep.solve(TILES)
    assert tilesweep.lookup(TILES).moves == solved.moves
    assert tilesweep.lookup(rank=solved.rank, shape="3x3").moves == solved.moves
    assert tilesweep.lookup_many(MIXED).status.tolist() == [
        "solved",
        "invalid",
        "unsolvable",
        "missing",
    ]
    assert tilesweep.solve(TILES).cached
    monkeypatch.setenv("TILESWEEP_HOME", str(tmp_path / "elsewhere"))
    assert not tilesweep.solve(TILES).cached


def test_solve_may_be_called_from_many_threads():
    boards = tilesweep.generate("3x3", random=200)
    with ThreadPoolExecutor(4) as pool:
        lengths = [result.length for result in pool.map(tilesweep.solve, boards)]
    assert lengths == [distances(EIGHT, 3)[board] for board in map(tuple, boards.tolist())]


def test_a_sweep_gives_rows_or_only_statistics():
    results = tilesweep.sweep("3x3", ranks=range(46230, 46240))
    assert 46233 in [row.rank for row in results]
    summary = tilesweep.sweep("3x3", ranks="46230:46240", stats_only=True)
    assert (summary["total"], summary["mean_length"]) == (len(results), results.lengths.mean())


def test_every_exported_name_can_be_imported():
    assert all(callable(getattr(tilesweep, name)) for name in tilesweep.__all__)


def test_an_integer_with_a_shape_is_a_rank():
    assert tilesweep.solve(46233, shape="3x3").board == "1 2 3 4 5 6 7 8 0"
    assert tilesweep.solve(234150768, shape="3x3").length == 19


def test_columns_follow_the_options_and_not_the_answers():
    unsolvable = tilesweep.solve_many([MIXED[2]], best_moves=True, all_solutions=True)
    assert unsolvable.to_arrow().column_names[-2:] == ["best_moves", "solutions"]
    assert tilesweep.solve_many([TILES]).to_arrow().column_names[-1] == "message"


def test_results_can_be_solved_again():
    first = tilesweep.solve_many({"a": "724506831", "b": TILES}, goal="blank-first", node_limit=1)
    again = tilesweep.solve_many(first)[0]
    assert (again.id, again.goal, again.length) == ("a", "blank-first", 26)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: tilesweep.solve_many("data/boards.csv"), "a file is a pathlib.Path"),
        (lambda: tilesweep.solve_many([TILES], workers="2"), "--workers is from 1 to .*'2'"),
        (lambda: tilesweep.solve_many([]).write("a", format="xlsx"), "--format is one of table"),
        (lambda: tilesweep.solve_many([]).to_arrow(moves="tiles"), "--moves is one of blank"),
        (lambda: tilesweep.sweep("3x3", ranks=5), "--ranks is A:B"),
        (lambda: tilesweep.sweep("3x3", ranks=range(0, 4, 2)), "--ranks takes no step"),
        (lambda: tilesweep.sweep("3x3", ranks=(0.5, 9)), "--ranks is a whole number, not 0.5"),
        (lambda: tilesweep.generate("3x3", random=2.7), "--random is a whole number"),
        (lambda: tilesweep.generate("3x3", length="3"), "--length is a whole number"),
        (lambda: tilesweep.generate("3x3", walk=3, seed=None), "--seed is a whole number"),
    ],
)
def test_a_mistaken_argument_is_an_input_error_that_names_the_fix(call, cause):
    with pytest.raises(tilesweep.InputError, match=cause):
        call()
