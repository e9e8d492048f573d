import json
import signal
import subprocess
import sys

import numpy as np
import pytest

import tilesweep
from tests.commands import run
from tests.strategies import optimal_lengths, puzzle_of, seeded_boards
from tilesweep.services.compare.comparison import branching_factors
from tilesweep.shared.boards.puzzle import board_text

EIGHT = puzzle_of("3x3")
BOARDS = seeded_boards(EIGHT, 30)


def rows_by_name(*arguments, **options):
    return {row["strategy"]: row for row in tilesweep.compare(*arguments, **options).rows}


def test_the_figures_are_those_of_solving_with_each_strategy():
    optimal = np.array(optimal_lengths(EIGHT, BOARDS))
    for name, row in rows_by_name(BOARDS, ["greedy", "weighted"], heuristic="manhattan").items():
        results = list(tilesweep.solve_many(BOARDS, algorithm=name, heuristic="manhattan"))
        lengths = np.array([result.length for result in results])
        assert (row["boards"], row["compared"], row["solved"]) == (30, 30, 1)
        assert row["optimal"] == pytest.approx((lengths == optimal).mean(), abs=1e-6)
        assert row["mean_length"] == pytest.approx(lengths.mean(), abs=0.01)
        assert row["generated"] == pytest.approx(np.mean([r.nodes for r in results]), abs=0.1)
        assert 0 < row["expanded"] < row["generated"] < row["peak_bytes"]


def test_means_are_over_the_boards_that_every_strategy_solved():
    names = ["astar:misplaced", "astar:manhattan", "auto"]
    weak, strong, auto = rows_by_name(BOARDS, names, node_limit=20_000).values()
    easy = tilesweep.solve_many(BOARDS, algorithm="astar", heuristic="misplaced", node_limit=20_000)
    lengths = easy.lengths[easy.lengths >= 0]
    assert 0 < len(lengths) < 30
    assert weak["solved"] == weak["optimal"] == pytest.approx(len(lengths) / 30, abs=1e-6)
    for row in (weak, strong, auto):
        assert row["compared"] == len(lengths)
        assert row["mean_length"] == pytest.approx(lengths.mean(), abs=0.01)
    assert (strong["solved"], auto["solved"], auto["expanded"]) == (1, 1, None)


def test_a_weak_strategy_cannot_hang_it():
    (row,) = tilesweep.compare(seeded_boards(puzzle_of("6x6"), 1), "iddfs").rows
    assert (row["solved"], row["optimal"], row["mean_length"]) == (0, None, None)
    assert row["node_limit"] == 10_000_000


def test_groups_are_by_optimal_length_even_if_no_strategy_finds_it():
    rows = tilesweep.compare(BOARDS, "greedy", by_length=True).rows
    lengths, counts = np.unique(optimal_lengths(EIGHT, BOARDS), return_counts=True)
    assert [(row["length"], row["boards"]) for row in rows] == list(
        zip(lengths, counts, strict=True)
    )


def test_each_puzzle_of_a_mixed_input_has_its_own_rows():
    comparison = tilesweep.compare(["1 2 0 3", "1 2 3 4 5 6 0 7 8", "2 1 3 0", "1 1 2 0"], "bfs")
    assert [(row["shape"], row["mean_length"]) for row in comparison.rows] == [
        ("2x2", 1),
        ("3x3", 2),
    ]
    assert (comparison.unsolvable, comparison.invalid) == (1, 1)
    assert "3x3" in str(comparison)


@pytest.mark.parametrize("boards", [[], ["2 1 3 4 5 6 7 8 0"] * 2, ["1 1 3 0", "1 1 3 0"]])
@pytest.mark.filterwarnings("ignore")
def test_nothing_to_compare_on_is_an_error(boards):
    with pytest.raises(tilesweep.InputError, match="no solvable board"):
        tilesweep.compare(boards)


def test_the_branching_factor_is_that_of_a_uniform_tree():
    # A path, a binary tree, and Russell and Norvig's 52 nodes below the root at depth 5.
    factors = branching_factors(np.array([1001, 15, 53]), np.array([1000, 3, 5]))
    assert factors == pytest.approx([1, 2, 1.92], abs=0.005)


def test_the_output_records_how_each_strategy_searched():
    names = ["idastar:pdb", "weighted:manhattan:1.5", "dls:4"]
    tables, weighted, dls = rows_by_name(BOARDS[:2], names, partition="4 3 2 1/5 6 7").values()
    assert (tables["partition"], tables["mirroring"]) == ("1 2 3 4/5 6 7/8", False)
    assert (tables["move_order"], tables["pruning"]) == ("ulrd", "parent")
    assert (weighted["weight"], weighted["pruning"]) == (1.5, "parent, closed list")
    assert (dls["depth_limit"], dls["heuristic"], dls["partition"]) == (4, None, None)
    assert tilesweep.compare([puzzle_of("4x4").goal_board], "idastar:pdb").rows[0]["mirroring"]


@pytest.mark.parametrize(
    ("names", "options", "message"),
    [
        (["a*"], {}, "one of auto, astar"),
        (["astar:euclid"], {}, "after the colon comes a heuristic"),
        (["bfs:manhattan"], {}, "bfs does not use it"),
        (["dls"], {}, "needs --depth-limit"),
        (["weighted:2x"], {}, "--weight"),
        (["bfs", "astar"], {"weight": 2}, "none of the strategies would use it"),
    ],
)
def test_a_bad_strategy_is_named(names, options, message):
    with pytest.raises(tilesweep.InputError, match=message):
        tilesweep.compare(BOARDS, names, **options)


def test_the_command_writes_a_table_csv_or_json(tmp_path):
    boards = tmp_path / "boards.txt"
    boards.write_text("\n".join(map(board_text, BOARDS)))
    arguments = [
        "compare",
        boards,
        "--algorithm",
        "bidirectional",
        "--algorithm",
        "astar:manhattan",
    ]
    expected = tilesweep.compare(BOARDS, ["bidirectional", "astar:manhattan"]).rows
    generated = [row["generated"] for row in expected]

    piped = run(*arguments)
    assert (piped.status, piped.stderr) == (0, "")
    assert list(map(float, piped.column("generated"))) == generated
    assert run(*arguments, "-o", tmp_path / "out.json").stdout == ""
    written = json.loads((tmp_path / "out.json").read_text())
    assert [row["generated"] for row in written["rows"]] == generated
    table = run(*arguments, "--format", "table").stdout
    assert all(word in table for word in ("astar:manhattan", "branching_factor", "move_order"))


def test_the_command_names_an_invalid_row_and_compares_the_rest():
    done = run("compare", "1 2 0 3", "1 1 0 3", "--algorithm", "bfs", "--json")
    assert (done.status, json.loads(done.stdout)["rows"][0]["boards"]) == (1, 1)
    assert "Invalid rows, left out: 1" in done.stderr


def test_an_interrupt_ends_an_endless_search():
    hopeless = seeded_boards(puzzle_of("6x6"), 1).tolist()
    script = (
        "import os, signal, threading, tilesweep\n"
        "tilesweep.compare('1 2 0 3', 'iddfs')\n"
        "threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()\n"
        f"tilesweep.compare({hopeless}, 'iddfs', node_limit=2**60)"
    )
    ended = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=50)
    assert ended.returncode == -signal.SIGINT


def test_the_table_shows_shares_as_percentages():
    boards = ["123456708", "123456078", "867254301"]
    comparison = tilesweep.compare(boards, "bfs", node_limit=100)
    assert repr(comparison).splitlines()[1].split()[:4] == ["bfs", "3", "66.7%", "66.7%"]
