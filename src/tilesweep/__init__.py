"""Shortest solutions of sliding-tile puzzles, one board or a hundred million."""
