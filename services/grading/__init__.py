"""Grading: submitted solutions are replayed, and compared with the shortest ones."""

from tilesweep.services.grading.grades import Grades, verify

__all__ = ["Grades", "verify"]
