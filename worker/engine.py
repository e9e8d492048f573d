"""What every search method offers to the chunk solver."""

from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from tilesweep.shared.boards.shape import Boards
from tilesweep.shared.vocabulary import Status
from tilesweep.shared.work.answers import Answers
from tilesweep.worker.budget import Budget


class Engine(Protocol):
    """Searches boards of one puzzle. It owns its working memory, so it serves one thread."""

    def search(self, boards: Boards, budget: Budget) -> Answers:
        """Answer solvable boards in order. Those that the budget interrupts stay pending."""


class Probes(NamedTuple):
    """For each board: has it a solution of this length, given that it has none shorter?"""

    lengths: NDArray[np.int16]
    came_by: NDArray[np.uint8]  # The move that led here; no such solution starts by undoing it.

    def decided(self, answers: Answers) -> NDArray[np.bool_]:
        """Which of the answers to these probes are a yes or a no."""
        records = answers.records
        decided: NDArray[np.bool_] = records["status"] == Status.SOLVED.value
        return decided | (records["lower_bound"] > self.lengths)


class ProvingEngine(Engine, Protocol):
    def probe(self, boards: Boards, probes: Probes, budget: Budget) -> Answers:
        """`solved` for yes, and `limit` otherwise: a no has `lower_bound` above the length."""
