"""Boards as people have them become pages of checked arrays.

source (file, folder, stream, argument)      sources
  -> rows, by the kind of file               text, json_files, binary, values
  -> tiles, a whole column at a time         tiles, by the rules of `notation`
  -> pages, grouped by shape and goal        paging, puzzles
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
