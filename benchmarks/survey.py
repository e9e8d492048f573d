"""What a random 5x5 board costs. It takes about an hour on two cores, so it runs only by name."""

from collections.abc import Iterator

import numpy as np

import tilesweep
from benchmarks.core import TWENTY_FOUR, easiest_24_puzzles, paper_nodes, solve_24_puzzles
from benchmarks.harness import Bench, Figure, case
from tests.reference import data_boards
from tilesweep.worker.solver import build_tables

MOST_SECONDS = 180  # Of core time, for one board.


@case
def random_24_puzzles(bench: Bench) -> Iterator[Figure]:
    """Korf and Felner drew their 50 boards at random, and published the lengths."""
    build_tables(TWENTY_FOUR)
    boards, published = data_boards("korf50_24.tsv")
    results = tilesweep.solve_many(boards, goal="blank-first", time_limit=MOST_SECONDS, cache=False)
    solved = results.lengths >= 0
    seconds, bounds = np.transpose([(result.seconds, result.lower_bound) for result in results])
    gaps = np.array(published) - bounds
    assert (gaps >= 0).all(), "a proven bound is above the published length"
    assert not gaps[solved].any(), "the lengths differ"

    name = "Of Korf and Felner's 50 random 5x5 boards, solved"
    yield Figure(f"{name} with a limit of {MOST_SECONDS} core seconds", solved.sum(), "boards")
    for most in (60, 10, 1):
        yield Figure(f"Solved within {most} s", (seconds[solved] <= most).sum(), "boards")
    yield Figure(
        "The others' median distance from bound to optimum", np.median(gaps[~solved]), "moves"
    )


@case
def next_ten_24_puzzles(bench: Bench) -> Iterator[Figure]:
    """The ten after those of `core.easy_24_puzzles`. No setting was chosen on them."""
    build_tables(TWENTY_FOUR)
    chosen = easiest_24_puzzles(20)[10:]
    results = solve_24_puzzles(chosen)
    seconds, nodes = np.sum([(result.seconds, result.nodes) for result in results], axis=0)
    theirs = paper_nodes()[chosen].sum()
    yield Figure("Korf and Felner's 11th to 20th easiest 5x5 boards, in core time", seconds, "s")
    yield Figure("The paper's nodes over ours", theirs / nodes, "times")
    yield Figure("The paper's nodes for each core second", theirs / seconds / 1e6, "million")
