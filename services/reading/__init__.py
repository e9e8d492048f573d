"""Boards as people have them become pages of checked arrays.

a file, a folder, a stream or an argument    sources
  -> rows, by the kind of input              files/, values, columns
  -> tiles, a whole column at a time         board/
  -> pages, grouped by shape and goal        paging, streaming
"""

from tilesweep.services.reading.board.puzzles import read_board, read_rank, resolve_puzzle
from tilesweep.services.reading.options import ReadOptions
from tilesweep.services.reading.sources import NamedStream, Source
from tilesweep.services.reading.streaming import pages_of, read_pages

__all__ = [
    "NamedStream",
    "ReadOptions",
    "Source",
    "pages_of",
    "read_board",
    "read_pages",
    "read_rank",
    "resolve_puzzle",
]
