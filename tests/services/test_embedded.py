import threading

import numpy as np
import pytest

import tilesweep
from tests.reference import data_boards, play
from tilesweep.services.embedded import solve_pages
from tilesweep.services.results import Results
from tilesweep.services.watching import Watcher
from tilesweep.shared.boards.puzzle import Puzzle
from tilesweep.shared.boards.shape import Shape
from tilesweep.shared.boards.sweeps import RandomSweep
from tilesweep.shared.options import SolveOptions
from tilesweep.shared.work.pages import MOST_PAGE_ROWS, page_of, sweep_pages

EIGHT, FIFTEEN = Puzzle.named(Shape(3, 3)), Puzzle.named(Shape(4, 4))
NO_CACHE = SolveOptions(cache=False)


class Remarks(Watcher):
    def __init__(self):
        self.heard = set()

    def progress(self, done, total, remark=""):
        self.heard.add(remark)


def solver_threads():
    return [thread for thread in threading.enumerate() if thread.name == "tilesweep-solver"]


@pytest.mark.parametrize("workers", [1, 5])
def test_every_row_comes_back_once_and_in_order(workers):
    sweep = RandomSweep(EIGHT, 3 * MOST_PAGE_ROWS + 7)
    pages = list(solve_pages(sweep_pages(sweep), NO_CACHE, workers))
    assert [page.first_row for page in pages] == [at * MOST_PAGE_ROWS for at in range(4)]
    assert np.array_equal(Results(pages).boards, sweep.boards(0, sweep.size))
    assert not solver_threads()


def test_an_endless_input_is_read_only_a_little_ahead_and_closing_stops_the_threads():
    source = sweep_pages(RandomSweep(EIGHT, 10**12))
    pages = solve_pages(source, NO_CACHE, workers=2)
    for _ in range(3):
        next(pages)
    pages.close()
    assert next(source).first_row <= (3 + 8) * MOST_PAGE_ROWS
    assert not solver_threads()


def test_a_hard_board_is_split_over_threads_and_still_proven(monkeypatch):
    monkeypatch.setattr("tilesweep.worker.solver.BOARD_SLICE", 0.001)
    boards, lengths = data_boards("antipodes.tsv")
    remarks = Remarks()
    [result] = Results(solve_pages([page_of(FIFTEEN, boards[:1])], NO_CACHE, 3, remarks))
    assert (result.status, result.length) == ("solved", lengths[0])
    assert play(boards[0], 4, result.moves) == tuple(FIFTEEN.goal)
    assert any(remark.startswith("row 1: bound") for remark in remarks.heard)


def test_a_single_board_that_outlasts_its_slice_goes_on_in_threads(monkeypatch):
    monkeypatch.setattr("tilesweep.worker.solver.BOARD_SLICE", 0.001)
    boards, lengths = data_boards("antipodes.tsv")
    assert tilesweep.solve(boards[1]).length == lengths[1]
    assert tilesweep.solve(boards[1]).cached


def test_a_fault_in_a_thread_reaches_the_caller(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("TILESWEEP_HOME", str(tmp_path / "file"))
    with pytest.raises(tilesweep.StorageError, match="TILESWEEP_HOME"):
        tilesweep.sweep("3x3", random=100)
    assert tilesweep.sweep("3x3", random=100, cache=False).statistics.counts == {"solved": 100}
    assert not solver_threads()


def test_a_named_strategy_that_outlasts_its_brief_try_still_finishes(monkeypatch):
    monkeypatch.setattr("tilesweep.services.embedded.single.BOARD_SLICE", 1e-6)
    result = tilesweep.solve("8 7 0 6 5 4 3 2 1", algorithm="idastar", heuristic="misplaced")
    assert (result.status, result.length) == ("solved", 26)
