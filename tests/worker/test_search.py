import json
import subprocess
import sys
import threading
from functools import cache

import numpy as np
import pytest

import tilesweep
from tests.reference import data_boards, distances, play, slide
from tilesweep.shared.boards.moves import LETTERS, pack, spell
from tilesweep.shared.boards.puzzle import Puzzle
from tilesweep.shared.boards.shape import Shape
from tilesweep.shared.boards.sweeps import RandomSweep
from tilesweep.shared.options import SolveOptions
from tilesweep.shared.vocabulary import Status
from tilesweep.shared.work.chunks import BoardChunk, Fringe, PartChunk, Slice
from tilesweep.shared.work.splitting import SplitSearch, advance
from tilesweep.worker import solver
from tilesweep.worker.budget import Budget, stop_flag
from tilesweep.worker.patterns.database import load_database, load_stock
from tilesweep.worker.patterns.partitions import parse_partition
from tilesweep.worker.replay import replay
from tilesweep.worker.search.engine import PatternEngine
from tilesweep.worker.search.pruning import ROW_SHIFT, START, load_pruning

FIFTEEN = Puzzle.named(Shape(4, 4))
EIGHT = Puzzle.named(Shape(3, 3), "snail")


def fifteen_engine():
    return PatternEngine(FIFTEEN, load_database(FIFTEEN))


def chunk_of(puzzle, boards):
    return BoardChunk(puzzle, np.arange(len(boards)), boards)


def test_the_search_generates_exactly_as_many_nodes_as_ever():
    """The search's signature. A refactoring keeps it; a tuning changes it on purpose."""
    boards = RandomSweep(FIFTEEN, 300, seed=2027).boards(0, 300)
    records = fifteen_engine().search(boards, Budget(stop_flag())).records
    assert (records["length"].sum(), records["nodes"].sum()) == (15_967, 2_285_445)


@pytest.mark.parametrize("memory", ["0", "100kB", "256MiB"])
def test_lengths_do_not_depend_on_the_memory_budget(memory, monkeypatch):
    monkeypatch.setenv("TILESWEEP_SEARCH_MEMORY", memory)
    boards, published = data_boards("random1000.tsv")
    answers = fifteen_engine().search(boards, Budget(stop_flag()))
    assert answers.records["length"].tolist() == published
    assert replay(FIFTEEN, boards, answers.moves, answers.records["length"]).solved == 1000


def test_many_overlapping_partitions_give_exact_lengths():
    """Takes the paths that 5x5 takes: several rounds of lookups, some of them idle."""
    tops, bottoms = ["1 2/3 4", "1 3/2 4", "1 4/2 3"], ["5 6/7 8", "5 7/6 8"]
    texts = [f"{top}/{bottom}" for top in tops for bottom in bottoms] + ["1 8 7/2 6/3 4 5", "1 5"]
    stock = load_stock(EIGHT, [parse_partition(EIGHT, text) for text in texts], None)
    database = stock.database(range(len(texts)))
    exact = distances(EIGHT.goal, 3)
    boards = list(exact)[::61]
    answers = PatternEngine(EIGHT, database).search(np.array(boards, np.uint8), Budget(stop_flag()))
    assert answers.records["length"].tolist() == [exact[board] for board in boards]


@pytest.mark.parametrize("shape", [Shape(3, 3), Shape(2, 4), Shape(4, 2)])
def test_pruning_leaves_a_shortest_path_to_every_board(shape):
    goal, rows = Puzzle.named(shape).goal, load_pruning(shape, 14).reshape(-1, 4).tolist()
    exact = distances(goal, shape.columns)
    layer, reached, depth = {(tuple(goal), START)}, set(), 0
    while layer:
        reached |= {board for board, _ in layer}
        depth += 1
        layer = {
            (after, rows[state >> ROW_SHIFT][code])
            for board, state in layer
            for code, move in enumerate(LETTERS)
            if state >> code & 1 and exact.get(after := slide(board, shape.columns, move)) == depth
        }
    assert reached == exact.keys()


def test_a_node_limit_leaves_a_true_lower_bound():
    boards, _ = data_boards("antipodes.tsv")
    records = fifteen_engine().search(boards, Budget(stop_flag(), node_limit=20_000)).records
    assert set(records["status"]) == {Status.LIMIT}
    assert all(60 <= bound <= 80 for bound in records["lower_bound"])
    assert records["nodes"].max() < 21_000


@pytest.mark.parametrize("memory", ["100kB", "256MiB"])
def test_a_search_cut_into_the_smallest_slices_gives_the_same_lengths(memory, monkeypatch):
    monkeypatch.setenv("TILESWEEP_SEARCH_MEMORY", memory)
    engine, impatient = fifteen_engine(), Budget(stop_flag(), patience=0.0)
    boards, published = data_boards("random1000.tsv")
    nodes = engine.search(boards, Budget(stop_flag())).records["nodes"]
    for row in np.argsort(-nodes)[:12]:
        board = chunk_of(FIFTEEN, boards[[row]])
        turn = engine.suspend(board, engine.search(board.boards, impatient).records[0])
        turn.opens = True
        search, queue = advance(None, turn, SolveOptions(), cores=3)
        while search is not None:
            search, chunks = advance(
                search, engine.resume(queue.pop(0), impatient), SolveOptions(), 3
            )
            queue += chunks
        answers = queue[-1].found.answers
        assert answers.records["length"][0] == published[row]
        assert play(boards[row], 4, spell(answers.moves[0], published[row])) == tuple(FIFTEEN.goal)


def test_a_split_search_ends_with_a_true_bound_where_paths_end():
    board = chunk_of(FIFTEEN, FIFTEEN.goal_board[np.newaxis])
    nothing = Fringe(np.zeros((0, 0), np.uint8), np.zeros(0, np.uint8))
    unsearched = Slice(PartChunk(board, 254, nothing), nodes=0, seconds=0.0)
    search, [chunk] = advance(SplitSearch(254), unsearched, SolveOptions(), cores=1)
    answers = chunk.found.answers
    assert search is None
    assert answers.records[["status", "lower_bound"]].tolist() == [(Status.LIMIT, 254)]
    assert "more than 252 moves" in answers.messages[0]


def test_a_part_that_is_stopped_at_once_comes_back_whole():
    boards, _ = data_boards("antipodes.tsv")
    engine, stop = fifteen_engine(), stop_flag()
    engine.search(boards[1:2], Budget(stop, node_limit=50_000))
    stop[0] = 1
    left = engine.resume(PartChunk(chunk_of(FIFTEEN, boards[:1]), 78, None), Budget(stop)).part
    assert (left.bound, left.fringe) == (78, None)


def test_the_stop_flag_hands_back_every_unanswered_row():
    solver.build_tables(FIFTEEN)
    boards, stop = RandomSweep(FIFTEEN, 50_000).boards(0, 50_000), stop_flag()
    threading.Timer(0.2, stop.fill, [1]).start()
    outcome = solver.ChunkSolver(None).solve(chunk_of(FIFTEEN, boards), SolveOptions(), stop)
    pieces = [piece for piece in (outcome.answered, *outcome.rest) if piece is not None]
    assert outcome.slice is None
    assert outcome.rest
    assert sorted(np.concatenate([piece.rows for piece in pieces])) == list(range(50_000))


def test_moves_that_miss_the_goal_are_never_passed_on(monkeypatch):
    solver.build_tables(FIFTEEN)
    search = PatternEngine.search

    def faulty(*arguments):
        answers = search(*arguments)
        answers.moves[0, 0] ^= 1
        return answers

    monkeypatch.setattr(PatternEngine, "search", faulty)
    chunk = chunk_of(FIFTEEN, RandomSweep(FIFTEEN, 3).boards(0, 3))
    with pytest.raises(RuntimeError, match="do not lead to the goal"):
        solver.ChunkSolver(None).solve(chunk, SolveOptions(), stop_flag())


def test_a_replay_stops_at_the_move_that_leaves_the_board():
    moves = pack(np.array([[LETTERS.index(move) for move in "uudl"]], np.uint8))
    played = replay(EIGHT, EIGHT.goal_board[np.newaxis], moves, np.array([4]))
    assert (played.steps[0], played.tiles[0, 0], played.solved) == (1, 2, 0)
    assert tuple(played.boards[0]) == play(EIGHT.goal, 3, "u")


@pytest.mark.parametrize(("shape", "goal"), [("2x4", "snail"), ("3x3", "blank-last")])
def test_labels_are_those_of_an_exhaustive_search(shape, goal):
    puzzle = Puzzle.named(Shape.parse(shape), goal)
    columns, exact = puzzle.shape.columns, distances(puzzle.goal, puzzle.shape.columns)

    @cache
    def solutions(board):
        steps = [(move, slide(board, columns, move)) for move in LETTERS]
        nearer = [(move, after) for move, after in steps if exact.get(after) == exact[board] - 1]
        return [move + rest for move, after in nearer for rest in solutions(after)] or [""]

    boards = list(exact)[:: len(exact) // 150]
    results = tilesweep.solve_many(
        np.array(boards), shape=shape, goal=goal, best_moves=True, all_solutions=True
    )
    for board, result, best in zip(boards, results, results.best_moves, strict=True):
        assert list(result.solutions) == solutions(board)
        assert best.tolist() == [any(s.startswith(m) for s in solutions(board)) for m in LETTERS]


def test_best_moves_of_4x4_boards_lead_to_boards_one_move_nearer():
    boards = RandomSweep(FIFTEEN, 150, seed=3).boards(0, 150)
    results = tilesweep.solve_many(boards, best_moves=True, cache=False)
    for code, move in enumerate(LETTERS):
        after = [slide(tuple(board), 4, move) or tuple(board) for board in boards.tolist()]
        nearer = tilesweep.solve_many(np.array(after), cache=False).lengths < results.lengths
        assert results.best_moves[:, code].tolist() == nearer.tolist()


def test_a_second_process_compiles_nothing():
    script = """
import json, numba.core.event, tilesweep
from tilesweep.worker.solver import preload
with numba.core.event.install_recorder("numba:compile") as compiled:
    preload()
    tilesweep.solve("15 14 1 6 9 11 4 12 0 10 7 3 13 8 5 2", best_moves=True)
print(json.dumps([str(event.data["dispatcher"]) for _, event in compiled.buffer]))
"""
    solver.build_tables(FIFTEEN)
    runs = [subprocess.check_output([sys.executable, "-c", script]) for _ in range(2)]
    assert json.loads(runs[1]) == []
