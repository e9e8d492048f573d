"""Answers from the cache alone, with no search."""

from collections.abc import Generator, Iterable, Sequence
from dataclasses import replace

import numpy as np

from tilesweep.services.reading import ReadOptions, read_rank
from tilesweep.shared.boards.puzzle import Puzzle
from tilesweep.shared.boards.shape import Boards
from tilesweep.shared.cache.base import Cache
from tilesweep.shared.vocabulary import Status
from tilesweep.shared.work.answers import Answered, Answers
from tilesweep.shared.work.chunks import BoardChunk, SweepChunk
from tilesweep.shared.work.pages import Page, page_of


def look_up(cache: Cache, puzzle: Puzzle, boards: Boards) -> Answers:
    """Each board is `solved`, `unsolvable` or `missing`."""
    answers = cache.get(puzzle, boards)
    absent = answers.where(Status.PENDING)
    if len(absent):
        solvable = puzzle.solvable(boards[absent])
        answers.records["status"][absent] = np.where(solvable, Status.MISSING, Status.UNSOLVABLE)
    return answers


def look_up_pages(cache: Cache, pages: Iterable[Page]) -> Generator[Page, None, None]:
    def answer(group: BoardChunk | SweepChunk) -> Answered:
        chunk = group.generate() if isinstance(group, SweepChunk) else group
        answers = look_up(cache, chunk.puzzle, chunk.boards)
        return Answered(chunk.puzzle, chunk.rows, chunk.boards, answers)

    for page in pages:
        yield replace(page, unsolved=[], answered=[*page.answered, *map(answer, page.unsolved)])


def ranked_page(ranks: Sequence[object], options: ReadOptions) -> Page:
    puzzles, boards = zip(*(read_rank(rank, options) for rank in ranks), strict=True)
    return page_of(puzzles[0], np.concatenate(boards))
