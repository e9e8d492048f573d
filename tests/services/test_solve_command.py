import json

import pytest

from tests.commands import run
from tests.reference import data_path, data_rows, play, published_histogram

BOARD = "2 3 4 1 5 x 7 6 8"
HARD = "0 12 9 13 15 11 10 14 3 7 2 5 4 8 6 1"


def summary_of(tmp_path, *arguments):
    ran = run(*arguments, "--summary", tmp_path / "summary.json")
    assert ran.status == 0, ran.stderr
    return ran, json.loads((tmp_path / "summary.json").read_text())


def test_a_piped_board_gives_its_19_moves():
    ran = run("solve", "--format", "moves", stdin=BOARD + "\n")
    [moves] = ran.stdout.splitlines()
    assert len(moves) == 19
    assert play([2, 3, 4, 1, 5, 0, 7, 6, 8], 3, moves) == (1, 2, 3, 4, 5, 6, 7, 8, 0)
    assert "Mode: embedded. Goal: blank-last, the default. Moves are the blank's." in ran.stderr


def test_an_unsolvable_board_says_so_and_a_finished_one_gives_an_empty_line():
    ran = run("solve", "--format", "moves", stdin="1 2 3 4 5 6 8 7 x\n1 2 3 4 5 6 7 8 x\n")
    assert (ran.status, ran.stdout) == (0, "unsolvable\n\n")


@pytest.mark.parametrize(
    ("board", "options", "answer"),
    [
        ("7 1 3 4 x 6 2 5 8", "", "14"),
        ("7 2 4 5 0 6 8 3 1", "", "20"),
        ("7 2 4 5 0 6 8 3 1", "--goal blank-first", "26"),
        ("7 2 4 5 0 6 8 3 1", "--goal snail", "unsolvable"),
        ("4 1 2 5 0 3", "--shape 2x3", "5"),
        ("4 1 2 5 0 3", "--shape 3x2", "9"),
        ("1 2 3 4 5 6 7 8 9 10 11 0 13 14 15 12", "", "1"),
        ("1 2 3 4 5 6 7 8 9 10 11 0 12 13 14 15", "", "unsolvable"),
        ("8 7 0 6 5 4 3 2 1", "--heuristic pdb", "26"),
        ("8 7 0 6 5 4 3 2 1", "--heuristic linear-conflict", "26"),
        ("8 7 0 6 5 4 3 2 1", "--heuristic manhattan", "26"),
        ("8 7 0 6 5 4 3 2 1", "--heuristic misplaced", "26"),
        ("2 1 4 3 5 6 7 8 9 10 11 12 13 14 15 0", "", "28"),
    ],
)
def test_boards_that_trip_solvers_get_their_known_answers(board, options, answer):
    ran = run("solve", *board.split(), *options.split())
    assert (ran.status, ran.column("length")[0] or ran.column("status")[0]) == (0, answer)


def test_six_tiles_without_a_shape_name_the_option():
    ran = run("solve", "4 1 2 5 0 3")
    assert (ran.status, ran.stdout) == (2, "")
    assert "--shape" in ran.stderr


def test_a_bad_row_names_its_fault_and_the_others_are_solved():
    ran = run("solve", stdin=f"{BOARD}\n1 1 1 2 2 2 3 3 0\n23415x768\n")
    assert (ran.status, ran.column("status")) == (1, ["solved", "invalid", "solved"])
    assert "line 2" in ran.column("message")[1]
    assert "tile 1" in ran.column("message")[1]


def test_the_rosetta_task_has_exactly_its_two_published_solutions():
    task = data_path("formats/rosetta/task.txt")
    ran = run("solve", task, "--all-solutions", "--format", "jsonl")
    published = task.with_suffix(".solutions").read_text().split()
    assert sorted(json.loads(ran.stdout)["solutions"]) == sorted(published)


@pytest.mark.parametrize(
    ("name", "goal"), [("korf100", "blank-first"), ("random1000", "blank-last")]
)
def test_published_15_puzzles_get_their_lengths(name, goal):
    ran = run("solve", data_path(f"{name}.tsv"), "--goal", goal)
    assert ran.column("length") == [row["optimal"] for row in data_rows(f"{name}.tsv")]


@pytest.mark.parametrize(
    ("shape", "goal", "goal_blank"),
    [
        *((shape, "blank-last", "corner") for shape in ("2x2", "2x3", "2x4", "2x5", "3x3")),
        ("3x3", "snail", "center"),
    ],
)
def test_sweeping_all_boards_gives_the_published_histogram(tmp_path, shape, goal, goal_blank):
    sweep = ("sweep", "--shape", shape, "--goal", goal, "--all", "--stats-only", "--no-cache")
    ran, summary = summary_of(tmp_path, *sweep)
    histogram = {int(length): boards for length, boards in summary["histogram"].items()}
    assert histogram == published_histogram(shape, goal_blank)
    assert ran.stdout == ""
    assert summary["hardest"][0]["board"] in ran.stderr


def test_a_file_solved_again_comes_wholly_from_the_cache(tmp_path):
    boards = tmp_path / "boards.txt"
    run("generate", "--shape", "4x4", "--random", 50, "-o", boards)
    first, first_summary = summary_of(tmp_path, "solve", boards)
    again, summary = summary_of(tmp_path, "solve", boards)
    assert (first_summary["cache_hits"], summary["cache_hits"], summary["nodes"]) == (0, 50, 0)
    assert again.column("moves") == first.column("moves")
    assert summary_of(tmp_path, "solve", boards, "--no-cache")[1]["cache_hits"] == 0


def test_lookup_finds_a_solved_board_by_its_tiles_and_by_its_rank():
    run("solve", BOARD, "--no-cache")
    missing = run("lookup", BOARD, "1 2 3 4 5 6 8 7 x")
    assert (missing.status, missing.column("status")) == (1, ["missing", "unsolvable"])

    solved = run("solve", BOARD)
    [rank], [moves] = solved.column("rank"), solved.column("moves")
    assert run("lookup", *BOARD.split()).column("moves") == [moves]
    assert (
        json.loads(run("lookup", "--shape", "3x3", "--rank", rank, "--json").stdout)["moves"]
        == moves
    )
    assert run("lookup", BOARD, "--goal", "blank-first").column("status") == ["missing"]


def test_a_limit_gives_exit_status_1_and_stays_out_of_the_cache():
    ran = run("solve", HARD, "--node-limit", 1000)
    assert (ran.status, ran.column("status"), ran.column("length")) == (1, ["limit"], [""])
    assert run("lookup", HARD).column("status") == ["missing"]


def test_generate_writes_the_boards_that_sweep_solves():
    which = ("--shape", "3x3", "--random", 30, "--seed", 7)
    assert run("generate", *which).stdout.splitlines() == run("sweep", *which).column("board")


@pytest.mark.parametrize("ending", ["csv", "jsonl", "parquet", "npz", "tsv.gz"])
def test_a_generated_table_carries_its_shape_and_goal(tmp_path, ending):
    path = tmp_path / f"boards.{ending}"
    run("generate", "--shape", "2x4", "--goal", "snail", "--length", 9, "--count", 3, "-o", path)
    assert run("solve", path).column("length") == ["9"] * 3


def test_show_draws_every_step():
    ran = run("show", "1 2 3 4 0 6 7 5 8")
    assert ran.stdout.splitlines() == [
        "start      1. down    2. right",
        "┌───────┐  ┌───────┐  ┌───────┐",
        "│ 1 2 3 │  │ 1 2 3 │  │ 1 2 3 │",
        "│ 4   6 │  │ 4 5 6 │  │ 4 5 6 │",
        "│ 7 5 8 │  │ 7   8 │  │ 7 8   │",
        "└───────┘  └───────┘  └───────┘",
        "2 moves, the shortest: dr",
    ]


def test_built_tables_are_listed():
    assert run("tables", "build", "--shape", "2x3").status == 0
    shapes = {table["shape"] for table in json.loads(run("tables", "--json").stdout)}
    assert shapes & {"2x3", "3x2"}
    assert "intact" in run("tables").stdout


def test_a_damaged_table_is_listed_as_such(tmp_path, monkeypatch):
    monkeypatch.setenv("TILESWEEP_TABLES", str(tmp_path))
    (tmp_path / "cut.table").write_bytes(b"no table" * 10)
    ran = run("tables")
    assert (ran.status, "damaged" in ran.stdout) == (0, True)


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("solve absent.txt", "absent.txt"),
        ("solve boards.txt -o boards.txt", "also an input"),
        ("solve boards.txt --summary boards.txt", "also an input"),
        ("solve boards.txt -o out.csv --summary ./out.csv", "same file"),
        ("solve boards.txt --summary absent/summary.json", "no folder"),
        ("solve boards.txt --node-limit 0", "--node-limit"),
        ("solve boards.txt --workers 99999", "--workers"),
        ("solve boards.txt --redis unix:///absent/redis.sock", "absent/redis.sock"),
        ("sweep --shape 3x3", "exactly one of --random, --ranks and --all"),
        ("sweep --shape 3x3 --ranks 5", "A:B"),
        ("sweep --shape 3x3 --all --detach", "tilesweep up"),
        ("sweep --shape 3x3 --all --stats-only -o out.csv", "--summary"),
        ("lookup --rank 5", "--shape"),
        ("generate --shape 3x3 --length 32", "from 0 to 31"),
        ("generate --shape 3x3 --length 31 --count 3", "at most 2"),
        ("generate --shape 3x3 --walk -1", "--walk"),
        ("show 123456780 123456708", "one board"),
        ("show 113456780", "tile 1"),
        ("solv", "Did you mean 'solve'"),
    ],
)
def test_a_command_that_cannot_run_names_the_cause(tmp_path, monkeypatch, command, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "boards.txt").write_text(BOARD)
    ran = run(*command.split())
    assert (ran.status, ran.stdout) == (2, "")
    assert cause in ran.stderr
    assert (tmp_path / "boards.txt").read_text() == BOARD
    assert not (tmp_path / "out.csv").exists()


def test_lookup_refuses_two_formats():
    ran = run("lookup", "123456708", "--json", "--format", "csv")
    assert (ran.status, ran.stderr) == (2, "Error: give --json or --format csv, not both\n")


def test_generate_writes_no_text_under_another_formats_ending(tmp_path):
    ran = run("generate", "--shape", "3x3", "--random", 2, "-o", tmp_path / "boards.npy")
    assert (ran.status, (tmp_path / "boards.npy").exists()) == (2, False)
    assert "boards are not written as .npy" in ran.stderr
