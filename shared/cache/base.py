"""What a cache offers, whichever storage is behind it."""

from collections.abc import Iterator
from typing import Protocol

from tilesweep.shared.boards.puzzle import Puzzle
from tilesweep.shared.boards.shape import Boards
from tilesweep.shared.work.answers import Answers


class Cache(Protocol):
    def get(self, puzzle: Puzzle, boards: Boards) -> Answers:
        """One answer for each board: `solved` and cached, or else still pending."""

    def put(self, puzzle: Puzzle, boards: Boards, answers: Answers) -> None:
        """Store the answers, all of which are `solved`."""

    def counts(self) -> dict[Puzzle, int]:
        """How many boards of each puzzle are stored."""

    def stored_bytes(self) -> int:
        """The room that the cache takes."""

    def scan(self) -> Iterator[tuple[Puzzle, Boards, Answers]]:
        """Everything stored, in batches of bounded size and in any order."""

    def clear(self) -> None:
        """Forget every board."""
