"""The tuned search on one core, beside the peer."""

import sys
import time
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

import tilesweep
from benchmarks.harness import Bench, Figure, case, lines_of
from tests.reference import data_boards, data_rows
from tilesweep.shared.boards.puzzle import Puzzle
from tilesweep.shared.boards.shape import Shape
from tilesweep.worker.budget import Budget, stop_flag
from tilesweep.worker.patterns.database import load_database
from tilesweep.worker.search.engine import PatternEngine
from tilesweep.worker.solver import build_tables

FIFTEEN = Puzzle.named(Shape(4, 4))
TWENTY_FOUR = Puzzle.named(Shape(5, 5), "blank-first")


def paper_nodes() -> NDArray[np.int64]:
    """What Korf and Felner needed for each of their 5x5 boards."""
    return np.array([int(row["paper_nodes"]) for row in data_rows("korf50_24.tsv")])


def easiest_24_puzzles(count: int = 10) -> list[int]:
    """The positions of the boards that they solved with the fewest nodes."""
    return np.argsort(paper_nodes())[:count].tolist()


def solve_24_puzzles(chosen: list[int], workers: int | None = None) -> tilesweep.Results:
    """Solve some of their boards with no limit, and check the lengths."""
    boards, published = data_boards("korf50_24.tsv")
    results = tilesweep.solve_many(
        boards[chosen], goal="blank-first", workers=workers, cache=False, time_limit=0
    )
    assert results.lengths.tolist() == [published[at] for at in chosen]
    return results


@case
def random_boards(bench: Bench) -> Iterator[Figure]:
    """In turns with the peer, so that a machine whose speed drifts favours neither."""
    build_tables(FIFTEEN)
    engine, ours, theirs, nodes = PatternEngine(FIFTEEN, load_database(FIFTEEN)), 0.0, 0.0, 0
    boards = bench.random_boards("4x4", 8000)
    for some in np.split(boards, 8):
        start = time.perf_counter()
        records = engine.search(some, Budget(stop_flag())).records
        ours += time.perf_counter() - start
        peer = bench.peer(some)
        assert records["length"].tolist() == peer.lengths, "the lengths differ"
        theirs, nodes = theirs + peer.seconds, nodes + int(records["nodes"].sum())
    yield Figure("One of 8,000 random 4x4 boards, tables loaded", 1e6 * ours / len(boards), "µs")
    yield Figure("Nodes a board", nodes / len(boards), "nodes")
    yield Figure("Rate over the peer's", theirs / ours, "times", at_least=6)


@case
def hard_boards(bench: Bench) -> Iterator[Figure]:
    build_tables(FIFTEEN)
    sets = [data_boards(name) for name in ("antipodes.tsv", "hard15.tsv")]
    boards, published = np.vstack([each[0] for each in sets]), sets[0][1] + sets[1][1]
    options = "--workers", 1, "--no-cache", "--format", "moves"
    run = bench.command("solve", bench.board_file(boards), *options)
    peer = bench.peer(boards)
    assert list(map(len, run.stdout.split())) == peer.lengths == published
    yield Figure("`antipodes.tsv` and `hard15.tsv`, the whole process", run.seconds, "s")
    yield Figure("Rate over the peer's", peer.seconds / run.seconds, "times", at_least=5)
    own = (run.peak_bytes - load_database(FIFTEEN).bits.nbytes) / 1e6
    yield Figure("Peak memory beside the shared tables", own, "MB", at_most=512)


_BUILD = """
import sys
from tilesweep.services.reading import resolve_puzzle
from tilesweep.worker.auto import AutoEngine
AutoEngine(resolve_puzzle(sys.argv[1]), lambda *_: None).tabled
"""


@case
def tables(bench: Bench) -> Iterator[Figure]:
    """From nothing, with compiling the builder but not the search, which `first_run` includes."""
    goal = lines_of(FIFTEEN.goal_board[np.newaxis])
    theirs = bench.run(*bench.peer_command, stdin=goal, XDG_CACHE_HOME=bench.new_folder()).seconds
    yield Figure("The peer building its tables", theirs, "s")
    for shape, most_bytes, most_seconds in ("4x4", 200e6, theirs), ("5x5", 1e9, 300):
        folder = bench.new_folder()
        run = bench.run(sys.executable, "-c", _BUILD, shape, TILESWEEP_TABLES=folder)
        size = sum(path.stat().st_size for path in folder.glob("*.table"))
        yield Figure(f"Building the {shape} tables", run.seconds, "s", at_most=most_seconds)
        yield Figure(f"Size of the {shape} tables", size / 1e6, "MB", at_most=most_bytes / 1e6)


@case
def easy_24_puzzles(bench: Bench) -> Iterator[Figure]:
    build_tables(TWENTY_FOUR)
    chosen, before = easiest_24_puzzles(), bench.peer_seconds
    start = time.perf_counter()
    results = solve_24_puzzles(chosen, workers=1)
    seconds, nodes = time.perf_counter() - start, sum(result.nodes for result in results)
    yield Figure("The ten easiest of Korf and Felner's 5x5 boards, one core", seconds, "s")
    yield Figure(
        "That over the peer's time for random1000.tsv", seconds / before, "times", at_most=30
    )
    yield Figure("Nodes a second", nodes / seconds / 1e6, "million")
    fewer = paper_nodes()[chosen].sum() / nodes
    yield Figure("The paper's nodes over ours", fewer, "times", at_least=15)
