"""What a cache offers, whichever storage is behind it."""

from typing import Protocol

from tilesweep.shared.boards.puzzle import Puzzle
from tilesweep.shared.boards.shape import Boards
from tilesweep.shared.work.answers import Answers


class Cache(Protocol):
    def get(self, puzzle: Puzzle, boards: Boards) -> Answers:
        """One answer for each board: `solved` and cached, or else still pending."""

    def put(self, puzzle: Puzzle, boards: Boards, answers: Answers) -> None:
        """Store the answers, all of which are `solved`."""
