"""Solving, sweeping, looking up and generating, from the command line and from Python.

A command's time is that of its whole process. The peer's is its solving time alone.
"""

import os
import shutil
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

import pyarrow.csv

import tilesweep
from benchmarks.core import FIFTEEN
from benchmarks.harness import MILLION, Bench, Figure, best_seconds, case
from tests.reference import data_path
from tilesweep.shared.boards.sweeps import RandomSweep
from tilesweep.shared.cache.sqlite import SqliteCache
from tilesweep.shared.work.answers import Answers

THOUSAND = 1000
BATCH, TURNS = 50_000, 3
RATE = "boards/s"
ONE_CORE = ("--workers", 1)


@cache
def _warm(bench: Bench) -> None:
    """Build the tables and compile the kernels, which only `first_run` times."""
    bench.command("tables", "build", "--shape", "3x3", "--shape", "4x4")
    for shape in ("3x3", "4x4"):
        bench.command("sweep", "--shape", shape, "--random", 10, "--best-moves", "--no-cache")


def _timed(bench: Bench, *arguments: object, repeats: int = 3, **environment: object) -> float:
    return min(bench.command(*arguments, **environment).seconds for _ in range(repeats))


def _column(path: Path, name: str) -> list[object]:
    return pyarrow.csv.read_csv(path)[name].to_pylist()


def _pad_cache(home: Path, entries: int, seed: int) -> RandomSweep:
    """Fill a scratch cache with entries of the usual size, as solving them would take too long.

    Their moves are no solutions. Returns the boards that were stored.
    """
    stored, sweep = SqliteCache(home), RandomSweep(FIFTEEN, entries, seed)
    for start in range(0, entries, MILLION):
        boards = sweep.boards(start, min(start + MILLION, entries))
        answers = Answers.pending(len(boards), longest=53)
        answers.records["length"], answers.records["nodes"] = 53, 8000
        answers.moves[:] = boards[:, : answers.moves.shape[1]]
        stored.put(FIFTEEN, boards, answers)
    stored.close()
    return sweep


@case
def start_up(bench: Bench) -> Iterator[Figure]:
    _warm(bench)
    [board] = bench.random_boards("4x4", 1).tolist()
    bench.command("solve", *board)
    for name, arguments, target in [
        ("`--help`", ["--help"], 0.25),
        ("`lookup` of one 4x4 board", ["lookup", *board], 0.5),
        ("`solve` of one 4x4 board", ["solve", *board, "--no-cache"], 1.2),
    ]:
        yield Figure(name, _timed(bench, *arguments), "s", at_most=target * bench.slowness)


@case
def first_run(bench: Bench) -> Iterator[Figure]:
    korf = ("solve", data_path("korf100.tsv"), "--goal", "blank-first")
    run = bench.command(*korf, TILESWEEP_TABLES=bench.new_folder())
    name = "First `solve` of Korf's 100, building tables and compiling"
    yield Figure(name, run.seconds, "s", at_most=45 * bench.slowness)


@case
def one_core(bench: Bench) -> Iterator[Figure]:
    """Fresh 4x4 boards from a file to CSV, beside the peer, and then with the cache."""
    _warm(bench)
    boards, output = bench.random_boards("4x4", BATCH), bench.new_folder() / "results.csv"
    solve = ("solve", bench.board_file(boards), "-o", output, *ONE_CORE)
    padded = bench.new_folder()
    _pad_cache(padded, 10 * MILLION, bench.seed + 1)
    plain = empty = full = peer_seconds = 0.0
    # In turns, so that a machine whose speed drifts favours none.
    for turn in range(TURNS):
        plain += bench.command(*solve, "--no-cache").seconds
        peer = bench.peer(boards[turn::TURNS])
        assert _column(output, "length")[turn::TURNS] == peer.lengths, "the lengths differ"
        peer_seconds += peer.seconds
        empty += bench.command(*solve, TILESWEEP_HOME=bench.new_folder()).seconds
        home = shutil.copytree(padded, bench.new_folder(), dirs_exist_ok=True)
        os.sync()
        full += bench.command(*solve, TILESWEEP_HOME=home).seconds

    rate, peer_rate = TURNS * BATCH / plain, BATCH / peer_seconds
    yield Figure(f"`solve --no-cache`, {BATCH:,} 4x4 boards, one core", rate, RATE)
    yield Figure("The peer, on the same boards", peer_rate, RATE)
    yield Figure("Rate over the peer's", rate / peer_rate, "times", at_least=10)
    yield Figure("Time added by an empty cache", 100 * (empty / plain - 1), "%", at_most=10)
    name = "Time added by a cache padded to ten million entries"
    yield Figure(name, 100 * (full / plain - 1), "%", at_most=30)


@case
def best_moves(bench: Bench) -> Iterator[Figure]:
    _warm(bench)
    boards = bench.random_boards("4x4", 10 * THOUSAND)
    tilesweep.solve_many(boards[:10], best_moves=True, cache=False)
    plain, labelled = (
        best_seconds(
            lambda wanted=wanted: tilesweep.solve_many(
                boards, best_moves=wanted, cache=False, workers=1
            ),
            1,
        )
        for wanted in (False, True)
    )
    name = f"`best_moves` on {len(boards):,} 4x4 boards, time over plain solving"
    yield Figure(name, labelled / plain, "times", at_most=4)


@case
def from_the_cache(bench: Bench) -> Iterator[Figure]:
    _warm(bench)
    home, output = Path(os.environ["TILESWEEP_HOME"]), bench.new_folder() / "results.csv"
    boards = _pad_cache(home, MILLION, bench.seed).boards(0, MILLION)
    path = bench.board_file(boards)
    for command in ("solve", "lookup"):
        rate = MILLION / _timed(bench, command, path, "-o", output, repeats=1)
        assert all(_column(output, "cached"))
        name = f"`{command}`, a million 4x4 boards from a padded cache, file to CSV"
        yield Figure(name, rate, RATE, at_least=200_000 / bench.slowness)
    seconds = _timed(bench, "lookup", bench.board_file(boards[:THOUSAND]), "-o", output)
    yield Figure("`lookup`, 1,000 boards", seconds, "s")
    yield _each_call("`tilesweep.lookup`, one board", tilesweep.lookup, boards[:THOUSAND].tolist())
    for count in (THOUSAND, MILLION):
        seconds = best_seconds(lambda count=count: tilesweep.lookup_many(boards[:count]).lengths, 1)
        yield Figure(f"`tilesweep.lookup_many`, {count:,} boards", count / seconds, RATE)


def _each_call(
    name: str, function: Callable[[list[int]], object], boards: list[list[int]], **target: float
) -> Figure:
    seconds = best_seconds(lambda: [function(board) for board in boards], repeats=9)
    return Figure(name, 1e6 * seconds / len(boards), "µs", **target)


@case
def commands(bench: Bench) -> Iterator[Figure]:
    """Each command, to a file, on all cores and with no cache."""
    _warm(bench)
    output = ("-o", bench.new_folder() / "results.csv")
    for shape, count in [("3x3", 1), ("4x4", THOUSAND), ("3x3", MILLION)]:
        path, chosen = bench.board_file(bench.random_boards(shape, count)), ("--shape", shape)
        random = (*chosen, "--random", count, "--seed", bench.seed)
        for name, arguments in {
            "solve": ("solve", path, "--no-cache"),
            "solve --best-moves": ("solve", path, "--no-cache", "--best-moves"),
            "sweep": ("sweep", *random, "--no-cache"),
            "generate --random": ("generate", *random),
            "generate --walk 50": ("generate", *chosen, "--walk", 50, "--count", count),
        }.items():
            run = bench.command(*arguments, *output)
            title = f"`{name}`, {count:,} x {shape}"
            if count < MILLION:
                yield Figure(title, run.seconds, "s")
            else:
                target = 500_000 / bench.slowness if name == "solve" else None
                yield Figure(title, count / run.seconds, RATE, at_least=target)
    run = bench.command("generate", "--shape", "4x4", "--length", 50, "--count", THOUSAND, *output)
    yield Figure("`generate --length 50`, 1,000 x 4x4", run.seconds, "s")


@case
def memory(bench: Bench) -> Iterator[Figure]:
    _warm(bench)
    for count in (MILLION, 10 * MILLION):
        sweep = ("sweep", "--shape", "3x3", "--random", count, "--no-cache", "-o", os.devnull)
        yield Figure(
            f"Peak memory of `sweep`, {count:,} x 3x3", bench.command(*sweep).peak_bytes / 1e6, "MB"
        )


@case
def python(bench: Bench) -> Iterator[Figure]:
    """The Python functions in a warm process, with no cache unless it is named."""
    _warm(bench)
    small, large = (bench.random_boards(shape, THOUSAND).tolist() for shape in ("3x3", "4x4"))

    def uncached(board: list[int]) -> object:
        return tilesweep.solve(board, cache=False).length

    yield _each_call("`solve`, one 3x3 board", uncached, small, at_most=50 * bench.slowness)
    yield _each_call("`solve`, one 4x4 board", uncached, large)
    yield _each_call("`solve`, one cached 3x3 board", tilesweep.solve, small)
    for shape, count in [("3x3", THOUSAND), ("4x4", THOUSAND), ("3x3", MILLION)]:
        for name, work in _functions(bench, shape, count).items():
            seconds = best_seconds(work, repeats=1 if count == MILLION else 2)
            yield Figure(f"`{name}`, {count:,} x {shape}", count / seconds, RATE)


def _functions(bench: Bench, shape: str, count: int) -> dict[str, Callable[[], object]]:
    boards, random = bench.random_boards(shape, count), {"random": count, "seed": bench.seed}
    return {
        "solve_many": lambda: tilesweep.solve_many(boards, cache=False).lengths,
        "solve_many(best_moves=True)": lambda: (
            tilesweep.solve_many(boards, cache=False, best_moves=True).best_moves
        ),
        "sweep": lambda: tilesweep.sweep(shape, **random, cache=False).lengths,
        "generate(random=)": lambda: tilesweep.generate(shape, **random),
        "generate(walk=50)": lambda: tilesweep.generate(shape, walk=50, count=count),
    }
