import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest

from tests.reference import data_boards, data_rows, distances, play, slide
from tests.strategies import engine_of, optimal_lengths, puzzle_of, replayed_search, seeded_boards
from tilesweep.shared.vocabulary import Heuristic, Status
from tilesweep.worker.budget import Budget, stop_flag
from tilesweep.worker.engine import Probes
from tilesweep.worker.strategies import shallow_engine

EIGHT, FIFTEEN = puzzle_of("3x3"), puzzle_of("4x4")
BLIND = [("bfs", {}), ("ucs", {}), ("iddfs", {}), ("bidirectional", {})]
HEURISTICS = [{"heuristic": name} for name in Heuristic] + [{"partition": "1 2 3/4 5 6"}]
OPTIMAL = BLIND + [(name, given) for name in ("astar", "idastar") for given in HEURISTICS]
OTHERS = [("dfs", {}), ("dls", {"depth_limit": 31})] + [
    (name, given) for name in ("greedy", "weighted") for given in HEURISTICS
]
ONE_OF_EACH_ENGINE = ["bfs", "bidirectional", "ucs", "dfs", "astar", "iddfs", "idastar"]


def search(puzzle, boards, algorithm, **options):
    return replayed_search(engine_of(puzzle, algorithm, **options), puzzle, boards)


def with_goal(puzzle, boards):
    return np.vstack([puzzle.goal_board, boards])


@pytest.mark.parametrize(("algorithm", "options"), OPTIMAL, ids=str)
def test_an_optimal_strategy_proves_the_exact_length(algorithm, options):
    boards = with_goal(EIGHT, seeded_boards(EIGHT, 20))
    records = search(EIGHT, boards, algorithm, **options).records
    assert records["length"].tolist() == optimal_lengths(EIGHT, boards)
    assert (records["lower_bound"] == records["length"]).all()
    assert (records["status"] == Status.SOLVED).all()


@pytest.mark.parametrize(("algorithm", "options"), OTHERS, ids=str)
def test_another_strategy_reaches_the_goal_and_claims_no_proof(algorithm, options):
    boards = with_goal(EIGHT, seeded_boards(EIGHT, 20))
    records = search(EIGHT, boards, algorithm, **options).records
    assert (records["status"] == Status.UNPROVEN).all()
    assert (records["lower_bound"] <= optimal_lengths(EIGHT, boards)).all()


@pytest.mark.parametrize(("algorithm", "options"), OPTIMAL, ids=str)
@pytest.mark.parametrize(("shape", "goal"), [("2x4", "snail"), ("4x2", [3, 7, 1, 0, 5, 2, 6, 4])])
def test_rectangles_with_other_goals_are_solved_too(shape, goal, algorithm, options):
    puzzle = puzzle_of(shape, goal)
    boards = seeded_boards(puzzle, 8)
    records = search(puzzle, boards, algorithm, **options).records
    assert records["length"].tolist() == optimal_lengths(puzzle, boards)


@pytest.mark.parametrize("heuristic", Heuristic)
@pytest.mark.parametrize("weight", [1, 1.1, 1.5, 3])
def test_weighted_stays_within_its_weight(heuristic, weight):
    boards = seeded_boards(EIGHT, 60)
    records = search(EIGHT, boards, "weighted", heuristic=heuristic, weight=weight).records
    optimal = np.array(optimal_lengths(EIGHT, boards))
    assert (records["length"] <= weight * optimal).all()
    assert (records["lower_bound"] <= optimal).all()
    assert (records["status"] == (Status.SOLVED if weight == 1 else Status.UNPROVEN)).all()


@pytest.mark.parametrize("heuristic", Heuristic)
@pytest.mark.parametrize("algorithm", ["astar", "idastar"])
def test_boards_that_trip_careless_solvers(algorithm, heuristic):
    three_in_conflict, closed_too_early = [8, 7, 0, 6, 5, 4, 3, 2, 1], [7, 1, 3, 4, 0, 6, 2, 5, 8]
    boards = np.array([three_in_conflict, closed_too_early], np.uint8)
    records = search(EIGHT, boards, algorithm, heuristic=heuristic).records
    assert records["length"].tolist() == [26, 14]


def test_idastar_with_manhattan_generates_the_nodes_of_korfs_paper():
    chosen = [11, 41, 54, 78]
    boards, rows = data_boards("korf100.tsv")[0], data_rows("korf100.tsv")
    answers = search(
        puzzle_of("4x4", "blank-first"), boards[chosen], "idastar", heuristic="manhattan"
    )
    assert answers.records["nodes"].tolist() == [int(rows[at]["paper_nodes"]) for at in chosen]


@pytest.mark.parametrize("algorithm", ["astar", "idastar"])
def test_mirrored_tables_give_the_published_lengths(algorithm):
    boards, lengths = data_boards("random1000.tsv")
    records = search(FIFTEEN, boards[:20], algorithm, heuristic="pdb").records
    assert records["length"].tolist() == lengths[:20]


@pytest.mark.parametrize(
    ("algorithm", "generated", "expanded"),
    # The board is `rr` from the goal. The start has two moves, `u` and `r`, and each of those two.
    [("bfs", 7, 3), ("iddfs", 9, 4), ("astar", 5, 2), ("idastar", 5, 2), ("bidirectional", 5, 2)],
)
def test_nodes_are_counted_as_on_paper(algorithm, generated, expanded):
    boards = np.array([[1, 2, 3, 4, 5, 6, 0, 7, 8]], np.uint8)
    answers, efforts = engine_of(EIGHT, algorithm).measure(boards, Budget(stop_flag()))
    assert (answers.records["nodes"][0], efforts["expanded"][0]) == (generated, expanded)


def test_dls_below_the_optimal_length_is_a_limit_that_names_the_option():
    boards = np.array([[7, 1, 3, 4, 0, 6, 2, 5, 8]], np.uint8)
    answers = search(EIGHT, boards, "dls", depth_limit=13)
    assert answers.records[["status", "length", "lower_bound"]].tolist() == [(Status.LIMIT, -1, 14)]
    assert "--depth-limit" in answers.messages[0]
    assert search(EIGHT, boards, "dls", depth_limit=14).records["length"].tolist() == [14]


@pytest.mark.parametrize("algorithm", ["bfs", "bidirectional", "ucs", "dfs", "astar"])
@pytest.mark.parametrize("memory", [1, 2**20])
def test_outgrowing_memory_ends_one_board_and_spares_the_next(algorithm, memory, monkeypatch):
    monkeypatch.setenv("TILESWEEP_SEARCH_MEMORY", str(memory))
    hard, lengths = data_boards("antipodes.tsv")
    boards = np.array([hard[0], play(FIFTEEN.goal, 4, "l")], np.uint8)
    answers, efforts = engine_of(FIFTEEN, algorithm).measure(boards, Budget(stop_flag()))
    assert answers.records["status"][0] == Status.LIMIT
    assert 0 < answers.records["lower_bound"][0] <= lengths[0]
    assert "TILESWEEP_SEARCH_MEMORY" in answers.messages[0]
    assert efforts["peak_bytes"][0] <= max(memory, 20_000)
    assert answers.records["length"][1] == 1


@pytest.mark.parametrize("algorithm", ONE_OF_EACH_ENGINE)
def test_a_limit_leaves_a_true_lower_bound(algorithm):
    boards = seeded_boards(EIGHT, 20)
    optimal = np.array(optimal_lengths(EIGHT, boards))
    records = replayed_search(engine_of(EIGHT, algorithm), EIGHT, boards, node_limit=15).records
    assert (records["status"][optimal > 15] == Status.LIMIT).all()
    assert (records["nodes"] <= 15 + 2).all()  # A node's children are generated together.
    assert (records["lower_bound"] <= optimal).all()


@pytest.mark.parametrize("algorithm", [*ONE_OF_EACH_ENGINE, "anytime"])
def test_a_search_out_of_patience_stays_pending(algorithm):
    puzzle = puzzle_of("6x6")
    engine, boards = engine_of(puzzle, algorithm), seeded_boards(puzzle, 2)
    records = replayed_search(engine, puzzle, boards, patience=0.002, deadline=0.0).records
    assert (records["status"] == Status.PENDING).all()
    assert records["nodes"][1] == 0


@pytest.mark.parametrize("algorithm", ["idastar", "anytime"])
def test_the_stop_flag_ends_an_endless_search(algorithm):
    puzzle, stop = puzzle_of("6x6"), stop_flag()
    engine = engine_of(puzzle, algorithm)
    threading.Timer(0.05, stop.fill, [1]).start()
    assert engine.search(seeded_boards(puzzle, 1), Budget(stop)).records["status"] == Status.PENDING


def test_the_shallow_engine_solves_the_large_princeton_boards():
    rows = [row for row in data_rows("princeton.tsv") if len(row["tiles"].split()) > 16]
    assert rows
    for row in rows:
        puzzle, boards = puzzle_of(row["size"]), np.array([row["tiles"].split()], np.uint8)
        records = replayed_search(shallow_engine(puzzle), puzzle, boards).records
        assert records["length"].tolist() == [int(row["optimal"])]


@pytest.mark.parametrize("shape", ["16x16", "2x128", "128x2"])
@pytest.mark.parametrize("algorithm", ["idastar", "astar"])
def test_the_largest_boards_agree_with_a_blind_search(shape, algorithm):
    puzzle, random = puzzle_of(shape), np.random.default_rng(3)
    board, walked = tuple(puzzle.goal), []
    while len(walked) < 40:
        board = slide(board, puzzle.shape.columns, random.choice(list("udlr"))) or board
        walked.append(board)
    boards = np.array(walked[::4], np.uint8)
    blind = search(puzzle, boards, "bidirectional").records["length"]
    assert search(puzzle, boards, algorithm).records["length"].tolist() == blind.tolist()


def test_a_probe_tells_whether_a_move_starts_a_shortest_solution():
    exact = distances(EIGHT.goal, 3)
    asked = [
        (after, exact[board] - 1, code)
        for board in map(tuple, seeded_boards(EIGHT, 30).tolist())
        for code, move in enumerate("udlr")
        if (after := slide(board, 3, move))
    ]
    boards, lengths, came_by = zip(*asked, strict=True)
    probes = Probes(np.array(lengths, np.int16), np.array(came_by, np.uint8))
    answers = shallow_engine(EIGHT).probe(np.array(boards, np.uint8), probes, Budget(stop_flag()))
    yes = answers.records["status"] == Status.SOLVED
    assert yes.tolist() == [exact[board] == length for board, length, _ in asked]
    assert (answers.records["lower_bound"] > probes.lengths)[~yes].all()
    assert not answers.messages


def test_a_second_process_compiles_nothing_and_auto_imports_no_other_engine():
    script = """
import sys
from tests.strategies import *
from tilesweep.worker.strategies import batches, shallow_engine
puzzle = puzzle_of("3x3")
replayed_search(shallow_engine(puzzle), puzzle, seeded_boards(puzzle, 1))
assert "tilesweep.worker.strategies.catalogue" not in sys.modules
for name in ("astar", "bfs"):
    replayed_search(engine_of(puzzle, name), puzzle, seeded_boards(puzzle, 1))
print(len(batches._search_boards.stats.cache_misses))
"""
    command, root = [sys.executable, "-c", script], Path(__file__).parents[2]
    misses = [subprocess.check_output(command, cwd=root, text=True) for _ in range(2)]
    assert misses[1] == "0\n"
