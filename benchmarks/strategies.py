"""The named strategies: their speed, A* beside PyPI's `slidingpuzzle`, and `anytime`'s lengths."""

import json
import sys
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

import tilesweep
from benchmarks.harness import Bench, Figure, best_seconds, case, lines_of
from tests.reference import data_boards, data_rows
from tilesweep.shared.boards.puzzle import Puzzle
from tilesweep.shared.boards.shape import Boards, Shape
from tilesweep.shared.options import SolveOptions
from tilesweep.shared.vocabulary import INFORMED, Heuristic, Status
from tilesweep.worker.budget import Budget, stop_flag
from tilesweep.worker.strategies import engine_for

EIGHT = Puzzle.named(Shape(3, 3))

_SLIDINGPUZZLE = """
import json, sys, time, slidingpuzzle as peer
boards = [peer.from_iter(3, 3, map(int, line.split())) for line in sys.stdin]
start = time.perf_counter()
found = [peer.search(board, "a*", heuristic=peer.manhattan_distance) for board in boards]
json.dump([time.perf_counter() - start, [len(one.solution) for one in found]], sys.stdout)
"""


def search(puzzle: Puzzle, boards: Boards, **options: Any) -> NDArray[np.void]:
    """Each board's record. Its seconds are the search's own, without loading or compiling."""
    chosen = SolveOptions(**options)
    budget = Budget(stop_flag(), time_limit=chosen.seconds_for(puzzle.shape.cells))
    return engine_for(puzzle, chosen).search(boards, budget).records


@case
def korfs_idastar(bench: Bench) -> Iterator[Figure]:
    chosen = [at - 1 for at in (12, 42, 55, 79)]
    boards, rows = data_boards("korf100.tsv")[0][chosen], data_rows("korf100.tsv")
    puzzle = Puzzle.named(Shape(4, 4), "blank-first")
    records = search(puzzle, np.tile(boards, (20, 1)), algorithm="idastar", heuristic="manhattan")
    assert records["nodes"][:4].tolist() == [int(rows[at]["paper_nodes"]) for at in chosen]
    rate = records["nodes"].sum() / records["seconds"].sum()
    yield Figure("`idastar:manhattan` on 4x4", rate, "nodes/s", at_least=50e6 / bench.slowness)


@case
def astar_beside_slidingpuzzle(bench: Bench) -> Iterator[Figure]:
    """The peer pins an old NumPy, so it gets an environment of its own."""
    environment, boards = bench.new_folder(), bench.random_boards("3x3", 100)
    python = environment / "bin" / "python"
    bench.run(sys.executable, "-m", "venv", environment)
    bench.run(python, "-m", "pip", "install", "--quiet", "slidingpuzzle==0.1.5")
    theirs, lengths = json.loads(
        bench.run(python, "-c", _SLIDINGPUZZLE, stdin=lines_of(boards)).stdout
    )

    def solve() -> None:
        results = tilesweep.solve_many(boards, algorithm="astar", heuristic="manhattan", workers=1)
        assert results.lengths.tolist() == lengths

    ours = best_seconds(solve, repeats=5)
    yield Figure("`slidingpuzzle`, A* with Manhattan, a 3x3 board", theirs / len(boards), "s")
    yield Figure("`solve_many` with `astar:manhattan`, a 3x3 board", ours / len(boards), "s")
    yield Figure("`astar:manhattan` against `slidingpuzzle`", theirs / ours, "times", at_least=500)


@case
def every_strategy(bench: Bench) -> Iterator[Figure]:
    blind = [{"algorithm": name} for name in ("bfs", "ucs", "dfs", "iddfs")]
    slow = [*blind, {"algorithm": "dls", "depth_limit": 31}]
    quick = [{"algorithm": name} for name in ("bidirectional", "anytime")]
    quick += [{"algorithm": name, "heuristic": one} for name in INFORMED for one in Heuristic]
    for options in slow + quick:
        boards = bench.random_boards("3x3", 50 if options in slow else 1000)
        name = ":".join(map(str, options.values()))
        seconds = float(search(EIGHT, boards, **options)["seconds"].mean())
        yield Figure(f"`{name}` on 3x3", 1 / seconds, "boards/s")


@case
def compare(bench: Bench) -> Iterator[Figure]:
    strategies = ["--algorithm=astar:pdb", "--algorithm=greedy:pdb"]
    bench.command("compare", "1 2 3 4 5 6 7 0 8", *strategies)
    for count in (1, 1000, 1_000_000):
        path = bench.board_file(bench.random_boards("3x3", count))
        seconds = bench.command("compare", path, *strategies).seconds
        yield Figure(f"`compare` of two strategies, 3x3 boards: {count:,}", seconds, "s")


@case
def anytime(bench: Bench) -> Iterator[Figure]:
    boards, optimal = data_boards("korf50_24.tsv")
    puzzle = Puzzle.named(Shape(5, 5), "blank-first")
    records = search(puzzle, boards, algorithm="anytime", time_limit=1)
    assert ((records["lower_bound"] <= optimal) & (records["length"] >= optimal)).all()
    excess = 100 * (records["length"].sum() / sum(optimal) - 1)
    yield Figure("`anytime` for 1 s, above the optimum of 50 5x5 boards", excess, "%", at_most=10)

    for shape in ("10x10", "16x16"):
        large = tilesweep.solve(bench.random_boards(shape, 1)[0], algorithm="anytime", time_limit=1)
        assert large.status == Status.UNPROVEN.word
        yield Figure(f"`anytime` for 1 s on a random {shape} board", large.length, "moves")
        yield Figure(f"The proven lower bound of that {shape} board", large.lower_bound, "moves")
