"""Turns a chunk into results within one slice: parity, cache, search, replay and labels."""

import math
from functools import lru_cache

import numpy as np

from tilesweep.shared.boards.puzzle import Puzzle
from tilesweep.shared.boards.shape import Boards, Shape, neighbours
from tilesweep.shared.boards.sweeps import RandomSweep
from tilesweep.shared.cache.base import Cache
from tilesweep.shared.options import SolveOptions
from tilesweep.shared.vocabulary import Algorithm, Status
from tilesweep.shared.work.answers import Answered, Answers
from tilesweep.shared.work.chunks import (
    BoardChunk,
    Chunk,
    FoundChunk,
    Fringe,
    Outcome,
    PartChunk,
    Slice,
    SweepChunk,
)
from tilesweep.worker.auto import AutoEngine
from tilesweep.worker.budget import NO_NODE_LIMIT, Budget, StopFlag, stop_flag
from tilesweep.worker.engine import Engine
from tilesweep.worker.labels import Labeller
from tilesweep.worker.native import now
from tilesweep.worker.patterns.database import is_built
from tilesweep.worker.patterns.store import OnBuild
from tilesweep.worker.replay import replay
from tilesweep.worker.search.engine import PatternEngine

# In seconds.
CHUNK_SLICE = 0.5  # After this a chunk starts no more boards.
BOARD_SLICE = 0.2  # After this one board's search is split, or handed back to run alone.
PART_SLICE = 0.1
RESTART_SLICE = 0.02  # Other workers wait while a new bound's fringe is rebuilt.

_MOST_PIECES = 64  # Into which the rest of a chunk is cut.
_PRELOADED_SHAPES = Shape(3, 3), Shape(4, 4)


class _StoppedError(Exception):
    """The stop flag was set while tables were being built."""


class ChunkSolver:
    """Serves one thread, and keeps its engines from one chunk to the next."""

    def __init__(self, cache: Cache | None, on_build: OnBuild | None = None) -> None:
        self._cache, self._on_build = cache, on_build
        self._stop = stop_flag()
        self._auto = lru_cache(maxsize=8)(lambda puzzle: AutoEngine(puzzle, self._report_build))
        # Only one, since each may fill the whole memory budget.
        self._strategy = lru_cache(maxsize=1)(self._make_strategy)

    def solve(self, chunk: Chunk, options: SolveOptions, stop: StopFlag) -> Outcome:
        self._stop = stop
        try:
            if isinstance(chunk, BoardChunk):
                return self._solve_boards(chunk, options)
            if isinstance(chunk, SweepChunk):
                return self._solve_boards(chunk.generate(), options)
            if isinstance(chunk, PartChunk):
                return Outcome(slice=self._solve_part(chunk, options))
            return self._finish(chunk, options)
        except _StoppedError:
            if isinstance(chunk, PartChunk):
                return Outcome(slice=Slice(chunk, nodes=0, seconds=0.0))
            return Outcome(rest=[chunk])

    def _solve_boards(self, chunk: BoardChunk, options: SolveOptions) -> Outcome:
        deadline = now() + CHUNK_SLICE
        if not (options.best_moves or options.all_solutions):
            answers, turn = self._answer(chunk, options, deadline, alone=len(chunk) == 1)
            return _outcome(chunk, answers, turn)

        # Labels cannot be left half done, so boards go in batches that grow while time lasts.
        answers, turn, start = Answers.pending(len(chunk)), None, 0
        while start < len(chunk) and (start == 0 or now() < deadline):
            positions = np.arange(start, min(start + start // 2 + 1, len(chunk)))
            batch = chunk.take(positions)
            found, turn = self._answer(batch, options, deadline, alone=len(chunk) == 1)
            if not self._label(Answered(batch.puzzle, batch.rows, batch.boards, found), options):
                break
            answers.put(positions, found)
            start = len(chunk) if len(found.where(Status.PENDING)) else start + len(positions)
        return _outcome(chunk, answers, turn)

    def _answer(
        self, chunk: BoardChunk, options: SolveOptions, deadline: float, alone: bool
    ) -> tuple[Answers, Slice | None]:
        """Answer boards by parity, from the cache, or by search."""
        puzzle, solvable = chunk.puzzle, chunk.puzzle.solvable(chunk.boards)
        if self._cache is not None and options.uses_cache:
            answers = self._cache.get(puzzle, chunk.boards)
        elif np.count_nonzero(solvable) == len(solvable):
            return self._search(chunk, options, deadline, alone)
        else:
            answers = Answers.pending(len(chunk))
        answers.records["status"][~solvable] = Status.UNSOLVABLE
        unknown, turn = answers.where(Status.PENDING), None
        if len(unknown):
            found, turn = self._search(chunk.take(unknown), options, deadline, alone)
            answers.put(unknown, found)
        return answers, turn

    def _search(
        self, chunk: BoardChunk, options: SolveOptions, deadline: float, alone: bool
    ) -> tuple[Answers, Slice | None]:
        auto = self._auto(chunk.puzzle) if options.algorithm is Algorithm.AUTO else None
        splits = auto is not None and auto.has_tables
        patience = math.inf if alone and not splits else BOARD_SLICE
        budget = self._budget(chunk.puzzle, options, patience, deadline)
        if auto is None:
            answers = self._strategy(chunk.puzzle, options).search(chunk.boards, budget)
        else:
            answers = auto.search(chunk.boards, budget, chunk.lower_bounds)

        turn = None
        if not self._accept(chunk.puzzle, chunk.boards, answers, options) and auto and splits:
            interrupted = answers.where(Status.PENDING)[:1]
            if answers.records["nodes"][interrupted].any() and not self._stop[0]:
                record = answers.records[interrupted[0]]
                turn = self._splitting(chunk.puzzle).suspend(chunk.take(interrupted), record)
                turn.opens = True
        return answers, turn

    def _accept(
        self, puzzle: Puzzle, boards: Boards, answers: Answers, options: SolveOptions
    ) -> bool:
        """Replay new solutions, cache them and explain limits. Returns whether all are solved."""
        lengths = answers.records["length"]
        replayed = replay(puzzle, boards, answers.moves, lengths).solved
        if replayed != len(boards):
            if replayed != np.count_nonzero(lengths >= 0):
                raise RuntimeError("a search gave moves that do not lead to the goal")
            for at in answers.where(Status.LIMIT).tolist():
                answers.messages.setdefault(at, _limit_message(answers.records[at], options))
        if self._cache is not None and options.uses_cache and replayed:
            solved = answers.where(Status.SOLVED)
            self._cache.put(puzzle, boards[solved], answers.take(solved))
        return replayed == len(boards)

    def _solve_part(self, part: PartChunk, options: SolveOptions) -> Slice:
        patience = RESTART_SLICE if part.fringe is None else PART_SLICE
        # `splitting.advance` applies the limits, to the sum of all parts.
        return self._splitting(part.board.puzzle).resume(
            part, Budget(self._stop, patience=patience)
        )

    def _finish(self, chunk: FoundChunk, options: SolveOptions) -> Outcome:
        found = chunk.found.take(np.arange(len(chunk.found)))
        self._accept(found.puzzle, found.boards, found.answers, options)
        return Outcome(found) if self._label(found, options) else Outcome(rest=[chunk])

    def _label(self, answered: Answered, options: SolveOptions) -> bool:
        """Returns False if the stop flag has left the labels unfinished."""
        if not (options.best_moves or options.all_solutions):
            return True
        puzzle = answered.puzzle
        Labeller(puzzle, self._auto(puzzle), self._budget(puzzle, options)).label(answered, options)
        return not self._stop[0]

    def _budget(
        self,
        puzzle: Puzzle,
        options: SolveOptions,
        patience: float = math.inf,
        deadline: float = math.inf,
    ) -> Budget:
        seconds = options.seconds_for(puzzle.shape.cells)
        return Budget(self._stop, options.node_limit or NO_NODE_LIMIT, seconds, patience, deadline)

    def _splitting(self, puzzle: Puzzle) -> PatternEngine:
        engine = self._auto(puzzle).tabled
        assert isinstance(engine, PatternEngine)  # Walking downhill is never interrupted.
        return engine

    def _make_strategy(self, puzzle: Puzzle, options: SolveOptions) -> Engine:
        from tilesweep.worker.strategies import engine_for

        return engine_for(puzzle, options, self._report_build)

    def _report_build(self, what: str, share: float) -> None:
        if self._stop[0]:
            raise _StoppedError
        if self._on_build is not None:
            self._on_build(what, share)


def _outcome(chunk: BoardChunk, answers: Answers, turn: Slice | None) -> Outcome:
    """Divide a chunk into what is answered, what is split, and what is handed back."""
    answered = Answered(chunk.puzzle, chunk.rows, chunk.boards, answers)
    statuses = answers.records["status"]
    if np.count_nonzero(statuses) == len(statuses):  # None is pending.
        return Outcome(answered)
    done, pending = statuses.nonzero()[0], answers.where(Status.PENDING)
    if turn is not None:
        pending = pending[chunk.rows[pending] != turn.part.first_row]
    # The first may be a hard board, so it goes alone; the others in pieces of about one slice.
    rest: list[Chunk] = [*chunk.take(pending[:1]).cut(1)]
    rest += chunk.take(pending[1:]).cut(max(len(done), len(pending) // _MOST_PIECES + 1))
    return Outcome(answered.take(done) if len(done) else None, rest, turn)


def _limit_message(record: np.void, options: SolveOptions) -> str:
    out_of_nodes = options.node_limit is not None and record["nodes"] >= options.node_limit
    option = "--node-limit" if out_of_nodes else "--time-limit"
    return f"stopped by {option}: raise it, or use --algorithm anytime for a good solution at once"


def build_tables(puzzle: Puzzle, on_build: OnBuild | None = None) -> None:
    """Build a puzzle's tables and compile its kernels, or load them if that has been done."""
    engine = AutoEngine(puzzle, on_build or (lambda _what, _share: None)).tabled
    board, brief = (
        SweepChunk(RandomSweep(puzzle, 1), 0, 1).generate(),
        Budget(stop_flag(), patience=0.0),
    )
    answers = engine.search(board.boards, brief)
    replay(puzzle, board.boards, answers.moves, answers.records["length"])
    if isinstance(engine, PatternEngine):
        legal_move = np.argmax(neighbours(puzzle.shape)[board.boards.argmin()] >= 0)
        for fringe in None, Fringe(np.array([[legal_move]], np.uint8), np.ones(1, np.uint8)):
            engine.resume(PartChunk(board, 2, fringe), brief)


def preload() -> None:
    """Load the usual tables that exist, and their kernels, so that forked children share them."""
    for shape in _PRELOADED_SHAPES:
        if is_built(puzzle := Puzzle.named(shape)):
            build_tables(puzzle)
