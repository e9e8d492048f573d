"""5x5 searches, on patterns small enough to build in a test."""

import numpy as np
import pytest

import tilesweep
from tests.reference import play, slide
from tilesweep.shared.boards.moves import LETTERS, spell
from tilesweep.shared.boards.puzzle import Puzzle
from tilesweep.shared.boards.shape import Shape
from tilesweep.shared.options import SolveOptions
from tilesweep.shared.work.chunks import BoardChunk, PartChunk
from tilesweep.shared.work.splitting import advance
from tilesweep.worker.budget import Budget, stop_flag
from tilesweep.worker.engine import Probes
from tilesweep.worker.patterns.database import load_stock
from tilesweep.worker.patterns.partitions import compact_partitions
from tilesweep.worker.search import tailoring

PUZZLE = Puzzle.named(Shape(5, 5))


@pytest.fixture(scope="module")
def engine():
    stock = load_stock(PUZZLE, compact_partitions(PUZZLE, 4)[:60], None)
    return tailoring.TailoringEngine(PUZZLE, stock.database([0]), stock)


@pytest.fixture(scope="module")
def board():
    return tilesweep.generate("5x5", walk=90, count=1, seed=4)


@pytest.fixture(scope="module")
def length(board):
    """From a search that shares no table with the engine."""
    results = tilesweep.solve_many(
        board, algorithm="idastar", heuristic="linear-conflict", time_limit=0, cache=False
    )
    return int(results.lengths[0])


def test_a_split_search_finds_the_length_in_fewer_nodes_than_the_default(engine, board, length):
    default = engine.search(board, Budget(stop_flag())).records[0]
    turn = engine.resume(PartChunk(BoardChunk(PUZZLE, np.arange(1), board), 0, None), brief())
    turn.opens = True
    search, queue = advance(None, turn, SolveOptions(), cores=2)
    while search is not None:
        search, chunks = advance(search, engine.resume(queue.pop(0), brief()), SolveOptions(), 2)
        queue += chunks
    answers = queue[-1].found.answers
    assert answers.records["length"][0] == default["length"] == length
    assert play(board[0], 5, spell(answers.moves[0], length)) == tuple(PUZZLE.goal)
    assert answers.records["nodes"][0] < default["nodes"] / 2


def test_hard_probes_find_the_moves_that_lead_nearer(engine, board, length, monkeypatch):
    monkeypatch.setattr(tailoring, "_NODES_OF_AN_EASY_PROBE", 1000)
    steps = {code: slide(tuple(board[0]), 5, move) for code, move in enumerate(LETTERS)}
    moves = np.array([code for code in steps if steps[code]], np.uint8)
    after = np.array([steps[code] for code in moves], np.uint8)
    probes = Probes(np.full(len(moves), length - 1, np.int16), moves)
    answers = engine.probe(after, probes, Budget(stop_flag()))
    nearer = engine.search(after, Budget(stop_flag())).records["length"] < length
    assert probes.decided(answers).all()
    assert (answers.records["length"] == length - 1).tolist() == nearer.tolist()
    assert set(nearer.tolist()) == {True, False}


def brief():
    return Budget(stop_flag(), patience=0.0)
