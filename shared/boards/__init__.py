"""Boards as arrays: shapes, goals, ranks, moves and sweeps."""
