"""Solving in this process: threads carry the chunks, and the cache is an SQLite file."""

from tilesweep.services.embedded.carrier import solve_pages
from tilesweep.services.embedded.single import solve_board

__all__ = ["solve_board", "solve_pages"]
