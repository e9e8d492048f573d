"""Closes in on a board's length from both sides: ever wider beams above, and IDA* below."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from tilesweep.shared.boards.moves import PackedMoves, packed_width
from tilesweep.shared.boards.puzzle import Puzzle
from tilesweep.shared.boards.shape import Boards
from tilesweep.shared.options import MOST_CELLS_WITHOUT_TIME_LIMIT, MOST_MOVES
from tilesweep.shared.vocabulary import Status
from tilesweep.shared.work.answers import Answers
from tilesweep.worker.budget import NO_NODE_LIMIT, Budget, stop_flag
from tilesweep.worker.native import now
from tilesweep.worker.strategies.anytime import thin_boards
from tilesweep.worker.strategies.anytime.beam import Beam, Guide, search_beam
from tilesweep.worker.strategies.anytime.construction import Plan, construct
from tilesweep.worker.strategies.batches import EFFORT, TOO_LONG_MESSAGE, Measured, pack_turns
from tilesweep.worker.strategies.depth_first import DepthFirstEngine
from tilesweep.worker.strategies.heuristics import Board, Estimator, linear_conflict

_FIRST_PROOF_NODES = 20_000  # Settles most shallow boards, in under a millisecond.
_FIRST_WIDTH = 32
_WIDENING = 4
# The first guides every beam until memory allows none wider; then each other one has its turn.
_ESTIMATE_WEIGHTS = (6, 4, 9, 3, 12, 5, 7, 16)
_NO_SOLUTION = MOST_MOVES + 2
_NONE_FITS_MESSAGE = f"every solution has more than {MOST_MOVES:,} moves, the most a row holds"


@dataclass
class _Progress:
    """What is known of one board, and what it has cost."""

    board: Board
    budget: Budget
    started: float
    lower_bound: int = 0
    length: int = _NO_SOLUTION
    moves: PackedMoves | None = None
    generated: int = 0
    expanded: int = 0
    peak_bytes: int = 0

    @property
    def longest_useful(self) -> int:
        return self.length - 2  # All solutions of a board have the same parity.

    @property
    def seconds_left(self) -> float:
        return min(self.budget.time_limit, self.budget.patience) - (now() - self.started)

    @property
    def is_settled(self) -> bool:
        """Whether the solution is proven shortest, or none can fit into a row."""
        return self.lower_bound >= self.length or self.lower_bound > MOST_MOVES

    @property
    def goes_on(self) -> bool:
        within_limits = self.generated < self.budget.node_limit and self.seconds_left > 0
        return not self.is_settled and within_limits and not self.budget.stop[0]

    @property
    def interrupted(self) -> bool:
        """Whether the search ended for another reason than a proof or a limit."""
        budget, seconds = self.budget, now() - self.started
        over_limit = self.generated >= budget.node_limit or seconds >= budget.time_limit
        called_off = bool(budget.stop[0]) or seconds >= budget.patience
        return called_off and not over_limit and not self.is_settled

    def allowance(self, nodes: int = NO_NODE_LIMIT) -> Budget:
        """The budget of one step: what is left, and no more than so many nodes."""
        nodes_left = self.budget.node_limit - self.generated
        return Budget(self.budget.stop, min(nodes, nodes_left), self.seconds_left)

    def spend(self, generated: int, expanded: int, held_bytes: int) -> None:
        self.generated += int(generated)
        self.expanded += int(expanded)
        self.peak_bytes = max(self.peak_bytes, int(held_bytes))


class AnytimeEngine:
    """`estimator` is for the lower bound. The beams need no more than linear conflict."""

    def __init__(self, puzzle: Puzzle, estimator: Estimator, memory: int) -> None:
        self._puzzle, self._plan = puzzle, Plan.of(puzzle)
        self._beam = Beam.within(memory, puzzle, linear_conflict(puzzle))
        self._guides = [Guide.of(puzzle, weight) for weight in _ESTIMATE_WEIGHTS]
        self._prover = DepthFirstEngine(puzzle, estimator)
        # Nodes of proof for each node of a beam: many where a proof is in reach, and else few.
        self._proof_share = 2 if puzzle.shape.cells <= MOST_CELLS_WITHOUT_TIME_LIMIT else 1 / 32
        self._turns, self._last_turns = np.empty((2, MOST_MOVES + 1), np.uint8)
        # Kernels are compiled or loaded now, and not out of the first board's time.
        warm_up = _Progress(puzzle.goal_board, Budget(stop_flag(), node_limit=1), now())
        self._run_beam(warm_up, self._guides[0], width=1)
        self._prove(warm_up, nodes=1)

    def search(self, boards: Boards, budget: Budget) -> Answers:
        return self.measure(boards, budget).answers

    def measure(self, boards: Boards, budget: Budget) -> Measured:
        answers, efforts = Answers.pending(len(boards)), np.zeros(len(boards), EFFORT)
        for at, board in enumerate(boards):
            if budget.stop[0] or (at and now() >= budget.deadline):
                break
            progress = _Progress(board.copy(), budget, now())
            self._close_in(progress)
            answers.put(np.array([at]), _answer(progress))
            efforts[at] = progress.expanded, progress.peak_bytes, 0
        return Measured(answers, efforts)

    def _close_in(self, progress: _Progress) -> None:
        self._prove(progress, _FIRST_PROOF_NODES)
        if progress.moves is None:
            self._finish(progress, progress.board, 0)
            if thin_boards.is_thin(self._puzzle):
                self._use_thinness(progress)
        for guide, width in self._beams(progress):
            generated = self._run_beam(progress, guide, width)
            if progress.goes_on:
                self._prove(progress, math.ceil(generated * self._proof_share))
        if progress.goes_on:
            self._prove(progress, NO_NODE_LIMIT)

    def _use_thinness(self, progress: _Progress) -> None:
        least = thin_boards.least_length(self._puzzle, progress.board)
        least += (least - progress.lower_bound) % 2  # Bounds have the parity of the solutions.
        progress.lower_bound = max(progress.lower_bound, least)
        self._finish(progress, *thin_boards.gather(self._puzzle, progress.board, self._turns))

    def _beams(self, progress: _Progress) -> Iterator[tuple[Guide, int]]:
        """Each beam to run. Half a beam finds nothing, so the last are cut to the time left."""
        guides, width = list(self._guides), _FIRST_WIDTH
        while guides and progress.goes_on:
            widest = self._beam.widest(progress.longest_useful)
            width, before = min(width, widest), now()
            if not width:
                return
            yield guides[0], width
            affordable = 0.75 * width * progress.seconds_left / (now() - before)
            if width == widest or affordable < 2 * width:
                del guides[0]
            # With time for little more than the next beam, one wider beam does better than two.
            last = affordable < 3 * _WIDENING * width
            width = max(int(affordable), 0) if last else _WIDENING * width

    def _run_beam(self, progress: _Progress, guide: Guide, width: int) -> int:
        beam, reached = self._beam.narrowed(width), progress.board.copy()
        longest = min(progress.longest_useful, len(beam.origins) // width - 1)
        path = search_beam(beam, guide, reached, longest, progress.allowance(), self._turns)
        progress.spend(path.generated, path.expanded, beam.bytes_used(path.length))
        self._finish(progress, reached, path.length)
        return path.generated

    def _finish(self, progress: _Progress, reached: Board, steps: int) -> None:
        """Construct the rest of a solution whose first steps are written, and keep it if best."""
        rest = construct(self._plan, reached, self._last_turns)
        progress.spend(rest.generated, rest.expanded, self._plan.bytes_used)
        length = steps + rest.length
        if length < progress.length and length <= MOST_MOVES:
            self._turns[steps:length] = self._last_turns[: rest.length]
            progress.length, progress.moves = length, np.zeros(packed_width(length), np.uint8)
            pack_turns(self._turns, length, progress.moves)

    def _prove(self, progress: _Progress, nodes: int) -> None:
        answers, (effort,) = self._prover.resume(
            progress.board[np.newaxis],
            progress.lower_bound,
            progress.longest_useful,
            progress.allowance(nodes),
        )
        (record,) = answers.records
        progress.spend(record["nodes"], effort["expanded"], effort["peak_bytes"])
        progress.lower_bound = max(progress.lower_bound, int(record["lower_bound"]))
        if record["status"] == Status.SOLVED:
            progress.length, progress.moves = int(record["length"]), answers.moves[0]


def _answer(progress: _Progress) -> Answers:
    answer = Answers.pending(1)
    (record,) = answer.records
    record["nodes"], record["seconds"] = progress.generated, now() - progress.started
    record["lower_bound"] = progress.lower_bound
    if progress.interrupted:
        return answer
    if progress.moves is None:
        record["status"] = Status.LIMIT
        answer.messages[0] = _NONE_FITS_MESSAGE if progress.is_settled else TOO_LONG_MESSAGE
    else:
        record["status"] = Status.SOLVED if progress.is_settled else Status.UNPROVEN
        record["length"], answer.moves = progress.length, progress.moves[np.newaxis]
    return answer
