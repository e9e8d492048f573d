import csv
import io
import json
import random

import pytest

import tilesweep
from tests.commands import run
from tests.reference import data_path, distances, slide
from tests.services.reading.rows import A, B
from tilesweep.services.writing import WriteOptions, write_results
from tilesweep.shared.vocabulary import Format, Notation

THREE = "1 2 3 0 4 6 7 5 8"  # Solved by rdr.
UNSOLVABLE, SOLVED = "1 2 3 4 5 6 8 7 0", "1 2 3 4 5 6 7 8 0"


@pytest.mark.parametrize(
    ("board", "moves", "verdict", "excess", "step"),
    [
        *(
            (THREE, spelling, "optimal", 0, None)
            for spelling in [
                "rdr",
                "R D R",
                "right, Down, right",
                "['R', 'D', 'R']",
                "r->d->r",
                "\u2192\u2193\u2192",
                "R1D1R1",
                "4 5 8",
                "458",
                "[4, 5, 8]",
            ]
        ),
        (THREE, "R2LDR", "suboptimal", 2, None),
        (THREE, "rdrlr", "suboptimal", 2, None),
        (THREE, "rd", "incomplete", None, None),
        (THREE, "rdrl", "incomplete", None, None),
        (THREE, "", "incomplete", None, None),
        (THREE, "rdd", "illegal", None, 3),
        (THREE, "R99999999999", "illegal", None, 3),
        (THREE, "rdrq", "illegal", None, 4),
        (THREE, "4 8", "illegal", None, 2),
        (THREE, "4 0", "illegal", None, 2),
        (THREE, "4 5 99", "illegal", None, 3),
        (THREE, "unsolvable", "incomplete", None, None),
        (SOLVED, "", "optimal", 0, None),
        (UNSOLVABLE, "Unsolvable", "optimal", None, None),
        (UNSOLVABLE, "This puzzle is not solvable.", "optimal", None, None),
        (UNSOLVABLE, "", "incomplete", None, None),
        ("1 1 1 2 2 2 3 3 0", "r", "invalid", None, None),
    ],
)
def test_each_solution_gets_its_verdict(board, moves, verdict, excess, step):
    (row,) = tilesweep.verify([{"board": board, "moves": moves}])
    assert (row["verdict"], row["excess"], row["step"]) == (verdict, excess, step)


def test_verdicts_agree_with_a_plain_replay():
    goal, generator = (1, 2, 3, 4, 5, 0), random.Random(1)
    lengths = distances(goal, 3)
    answers, expected = [], []
    for start in generator.choices([board for board, n in lengths.items() if n < 3], k=2000):
        moves, board = "".join(generator.choices("udlr", k=generator.randrange(5))), start
        for move in moves:
            board = board and slide(board, 3, move)
        answers.append((start, moves))
        solved = "optimal" if len(moves) == lengths[start] else "suboptimal"
        expected.append("illegal" if not board else solved if board == goal else "incomplete")
    with pytest.warns(UserWarning, match="--moves tile"):
        assert tilesweep.verify(answers, shape="2x3").verdicts.tolist() == expected
    assert len(set(expected)) == 4


def test_moves_of_the_tile_are_recognised_and_suggested():
    board = data_path("formats/slidysim/scrambles.txt").read_text().splitlines()[3]
    moves = data_path("formats/slidysim/solution_for_line4.txt").read_text()
    with pytest.warns(UserWarning, match="give --moves tile"):
        assert tilesweep.verify([(board, moves)]).verdicts.tolist() == ["illegal"]
    assert tilesweep.verify([(board, moves)], moves="tile").verdicts.tolist() == ["optimal"]


def test_a_published_data_set_of_tile_numbers_is_optimal():
    grades = tilesweep.verify(data_path("formats/ml/entangledloops_3x3_excerpt.json"))
    assert grades.verdicts.tolist() == ["optimal"] * 3


def test_a_valid_solution_of_a_board_past_the_limit_is_unproven():
    board, moves, generator = (*range(1, 16), 0), "", random.Random(1)
    for move, undo in generator.choices(["ud", "du", "lr", "rl"], k=1000):
        if after := slide(board, 4, move):
            board, moves = after, undo + moves
    assert tilesweep.verify([(board, moves)], node_limit=10).verdicts.tolist() == ["unproven"]


@pytest.mark.parametrize("format", [Format.CSV, Format.JSONL, Format.PARQUET, Format.NPZ])
@pytest.mark.parametrize("notation", Notation)
def test_results_fed_back_are_optimal_with_the_same_boards_goals_and_ids(
    tmp_path, format, notation
):
    records = [
        {"id": "=a", "board": B, "goal": "blank-first"},
        {"id": "007", "board": UNSOLVABLE, "goal": "blank-last"},
        {"id": "c", "board": SOLVED, "goal": "blank-last"},
    ]
    path = tmp_path / "results"
    write_results(tilesweep.solve_many(records).pages, path, format, WriteOptions(notation))
    grades = tilesweep.verify(path, moves=notation)
    assert [{name: row[name] for name in records[0]} for row in grades] == records
    assert grades.verdicts.tolist() == ["optimal"] * 3


def test_answers_earn_nothing_for_an_easier_a_skipped_or_a_repeated_board():
    assignment = {"01": THREE, "02": B, "03": A, "04": A, "05": THREE}
    answers = [
        {"id": "3", "board": A, "moves": "r"},
        {"id": "3", "board": A, "moves": "r"},
        {"id": "2", "board": A, "moves": "r"},
        {"id": "9", "board": A, "moves": "r"},
        {"id": "1", "board": THREE, "moves": "", "goal": THREE},
        {"id": "5", "moves": "rdrlr"},
    ]
    grades = tilesweep.verify(answers, boards=assignment)
    assert [(row["id"], row["verdict"]) for row in grades] == [
        ("3", "optimal"),
        ("3", "invalid"),
        ("2", "wrong-board"),
        ("9", "wrong-board"),
        ("1", "incomplete"),
        ("5", "suboptimal"),
        ("04", "missing"),
    ]
    (file,) = grades.files
    assert (file["total"], file["share_optimal"], file["mean_excess"]) == (5, 0.2, 1)


def test_a_class_is_graded_file_by_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "set.csv").write_text(f"id,board\na,{THREE}\nb,{A}\n")
    (tmp_path / "class").mkdir()
    for name, content in {
        "ada.csv": b"ID;Moves\nb;R\na;RDR\n",
        "bob.csv": f"board,solution,hours\n{THREE},rdrlr,3\n".encode(),
        "cy.csv": b"",
        "di.csv": b"\xff\xfe",
    }.items():
        (tmp_path / "class" / name).write_bytes(content)
    ran = run("verify", "class", "--boards", "set.csv", "--summary", "sum.json")
    rows = list(csv.DictReader(io.StringIO(ran.stdout)))
    assert [row["verdict"] for row in rows] == ["optimal", "optimal", "suboptimal"] + [
        "missing"
    ] * 5
    assert (rows[2]["source"], rows[2]["id"], rows[2]["hours"]) == ("class/bob.csv", "a", "3")
    files = json.loads((tmp_path / "sum.json").read_text())["files"]
    assert [(f["share_optimal"], f["mean_excess"]) for f in files] == [
        (1, 0),
        (0, 2),
        (0, None),
        (0, None),
    ]
    assert "class/ada.csv: 2 of 2 optimal (100.0%)" in ran.stderr
    assert "class/di.csv: this is not UTF-8" in ran.stderr
    assert ran.status == 1


def test_results_are_graded_as_they_are_and_as_a_table_for_people(tmp_path):
    results = tilesweep.solve_many([A, UNSOLVABLE])
    assert tilesweep.verify(results).verdicts.tolist() == ["optimal", "optimal"]
    results.write(tmp_path / "results.csv")
    ran = run("verify", tmp_path / "results.csv", "--format", "table")
    assert ran.stdout.split()[:5] == ["source", "id", "board", "verdict", "excess"]
    assert ran.status == 0


def test_a_board_and_its_moves_need_no_header():
    assert tilesweep.verify(f"{THREE}\trdr\n{A}\tu\n").verdicts.tolist() == [
        "optimal",
        "incomplete",
    ]


def test_a_table_without_moves_is_refused():
    with pytest.raises(tilesweep.InputError, match="'moves'"):
        tilesweep.verify([A, B])


def test_the_service_gives_the_same_grades(cluster):
    answers = f"board,moves\n{THREE},rdr\n{THREE},rdrlr\nno,\n"
    ran = run("verify", "--redis", cluster.url, stdin=answers)
    assert "Mode: service" in ran.stderr
    assert ran.stdout == run("verify", stdin=answers).stdout
    assert ran.column("excess") == ["0", "2", ""]


def test_an_assignment_with_a_repeated_id_is_refused():
    with pytest.raises(tilesweep.InputError, match="two boards have the id"):
        tilesweep.verify([(A, "r")], boards=[{"id": 7, "board": A}, {"id": "07", "board": B}])


def test_answers_without_boards_ask_for_the_assignment():
    ran = run("verify", stdin="id,moves\n1,r\n2,rr\n")
    assert ran.status == 2
    assert "has moves and no boards: name their file with --boards" in ran.stderr
