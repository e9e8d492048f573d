"""Moving solutions out of a cache and into one. A file's word is no proof."""

from collections.abc import Generator

import numpy as np

from tilesweep.shared.cache.base import Cache
from tilesweep.shared.work.answers import Answered
from tilesweep.shared.work.pages import Page


def cached_pages(cache: Cache) -> Generator[Page, None, None]:
    first_row = 0
    for puzzle, boards, answers in cache.scan():
        rows = np.arange(first_row, first_row + len(boards))
        yield Page(first_row, len(boards), answered=[Answered(puzzle, rows, boards, answers)])
        first_row += len(boards)
