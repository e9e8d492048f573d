"""Runs strategy engines for tests, and replays every solution in plain Python."""

from tests.reference import distances, play
from tilesweep.shared.boards.moves import spell
from tilesweep.shared.boards.puzzle import Puzzle
from tilesweep.shared.boards.shape import Shape
from tilesweep.shared.boards.sweeps import RandomSweep
from tilesweep.shared.options import SolveOptions
from tilesweep.worker.budget import Budget, stop_flag
from tilesweep.worker.strategies import engine_for


def puzzle_of(shape, goal="blank-last"):
    shape = Shape.parse(shape)
    return Puzzle.named(shape, goal) if isinstance(goal, str) else Puzzle(shape, bytes(goal))


def seeded_boards(puzzle, count):
    return RandomSweep(puzzle, count, seed=5).boards(0, count)


def optimal_lengths(puzzle, boards):
    exact = distances(puzzle.goal, puzzle.shape.columns)
    return [exact[tuple(board)] for board in boards.tolist()]


def engine_of(puzzle, algorithm, **options):
    return engine_for(puzzle, SolveOptions(algorithm=algorithm, **options))


def replayed_search(engine, puzzle, boards, **limits):
    answers = engine.search(boards, Budget(stop_flag(), **limits))
    for board, moves, length in zip(boards, answers.moves, answers.records["length"], strict=True):
        if length >= 0:
            assert bytes(play(board, puzzle.shape.columns, spell(moves, length))) == puzzle.goal
    return answers
