"""The verdict on each submitted solution, given its board's own answer."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import IntEnum

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from tilesweep.services.columnar import as_text, flat, has_any, text_offsets
from tilesweep.services.grading.moves import read_moves
from tilesweep.services.reading.columns import MOVES_NAMES
from tilesweep.services.reading.rows import column_key
from tilesweep.services.writing import board_texts
from tilesweep.services.writing.columns import in_row_order, page_ids, with_labels
from tilesweep.shared.boards.moves import OPPOSITE_MOVES, PackedMoves
from tilesweep.shared.errors import InputError
from tilesweep.shared.vocabulary import Notation, Status
from tilesweep.shared.work.answers import Answered
from tilesweep.shared.work.pages import Page
from tilesweep.worker.replay import replay

_CLAIM = r"(?i)^\s*(-1|.*\b(un|in|not |non-?)solvable.*|impossible\W*|no solution.*)\s*$"
_MOVES_AT_ONCE = 2**22

SCHEMA = pa.schema(
    {
        "board": pa.string(),
        "shape": pa.string(),
        "goal": pa.string(),
        "verdict": pa.string(),
        "excess": pa.int64(),
        "step": pa.int64(),
        "length": pa.int64(),
        "optimal_length": pa.int64(),
        "message": pa.string(),
    }
)


class Verdict(IntEnum):
    OPTIMAL = 0
    SUBOPTIMAL = 1
    UNPROVEN = 2  # It solves the board, whose shortest length a limit left unknown.
    ILLEGAL = 3
    INCOMPLETE = 4
    WRONG_BOARD = 5
    MISSING = 6
    INVALID = 7

    @property
    def word(self) -> str:
        return self.name.lower().replace("_", "-")


@dataclass
class Submission:
    """A page of answered boards whose labels hold someone's solutions."""

    page: Page
    rulings: dict[int, tuple[Verdict, str]] = field(default_factory=dict)  # By row; these stand.


@dataclass
class Graded:
    table: pa.Table
    reversed_solutions: int  # Those that would be right if their letters meant the opposite.


def grade(submission: Submission, notation: Notation | None) -> Graded:
    page = submission.page
    moves, rest = _moves_and_rest(page)
    claims = pc.or_(_are_claims(moves), _claims_by_status(moves, rest))
    parts, reversed_solutions = [], 0
    for answered in page.answered:
        positions = answered.rows - page.first_row
        marks = _Marks(answered)
        marks.play(moves.take(positions), notation)
        marks.judge_claims(claims.take(positions).to_numpy(zero_copy_only=False))
        marks.overrule(submission.rulings)
        parts.append(marks.table())
        reversed_solutions += int(marks.reversed.sum())
    rulings = [
        submission.rulings.get(row, (Verdict.INVALID, why)) for row, why in page.invalid.items()
    ]
    invalid = [{"verdict": verdict.word, "message": message} for verdict, message in rulings]
    table = in_row_order(page, [*parts, pa.Table.from_pylist(invalid, SCHEMA)])
    table = table.add_column(0, "id", page_ids(page))
    table = table.add_column(table.num_columns - 1, "moves", moves)
    return Graded(with_labels(table, rest), reversed_solutions)


def moves_column(labels: pa.Table | None) -> str:
    columns = {} if labels is None else dict(zip(labels.column_names, labels.columns, strict=True))
    names = [name for choice in MOVES_NAMES for name in columns if column_key(name) == choice]
    if not names:
        raise InputError("there is nothing to grade: it needs a column named 'moves'")
    # Among several files, each also has the others' columns, with nothing in them.
    return str(min(names, key=lambda name: columns[name].null_count == len(columns[name])))


class _Marks:
    """The verdicts on the solutions for boards of one puzzle."""

    def __init__(self, answered: Answered) -> None:
        self._answered, count = answered, len(answered)
        records = answered.answers.records
        self._unsolvable = records["status"] == Status.UNSOLVABLE
        self._optimum = np.where(records["status"] == Status.SOLVED, records["length"], -1)
        self._verdicts = np.full(count, Verdict.INCOMPLETE, np.uint8)
        self._lengths, self._steps = np.full(count, -1), np.full(count, -1)
        self._messages = np.full(count, None, object)
        self.reversed = np.zeros(count, np.bool_)

    def play(self, texts: pa.Array, notation: Notation | None) -> None:
        puzzle = self._answered.puzzle
        for part in _by_length(texts):
            boards = self._answered.boards[part]
            moves, lengths, faults = read_moves(texts.take(part), puzzle, boards, notation)
            steps, solves = self._replay(part, moves, lengths)
            illegal = steps < lengths
            self._messages[part[illegal]] = "the blank would leave the board"
            for at, fault in faults.items():
                if not illegal[at]:
                    illegal[at], self._messages[part[at]] = True, fault
            solves &= ~illegal
            self._verdicts[part[illegal]] = Verdict.ILLEGAL
            self._steps[part[illegal]] = steps[illegal] + 1
            self._lengths[part[~illegal]] = lengths[~illegal]
            self._messages[part[~illegal & ~solves]] = "the moves end before the goal"
            self._verdicts[part[solves]] = Verdict.UNPROVEN

            wrong = np.setdiff1d((~solves).nonzero()[0], list(faults), assume_unique=True)
            opposite = moves[wrong] ^ OPPOSITE_MOVES
            self.reversed[part[wrong]] = self._replay(part[wrong], opposite, lengths[wrong])[1]
        other = Notation.BLANK if notation == Notation.TILE else Notation.TILE
        self._messages[self.reversed] += f"; they solve it with --moves {other}"
        self._compare_with_optimum()

    def judge_claims(self, claims: NDArray[np.bool_]) -> None:
        """Grade the rows that say there is no solution, and those that should have."""
        self._messages[self._unsolvable] += "; the board is unsolvable"
        self._verdicts[claims] = np.where(
            self._unsolvable[claims], Verdict.OPTIMAL, Verdict.INCOMPLETE
        )
        self._messages[claims] = None
        self._messages[claims & ~self._unsolvable] = "it is called unsolvable, and has a solution"
        self._lengths[claims] = self._steps[claims] = -1

    def overrule(self, rulings: dict[int, tuple[Verdict, str]]) -> None:
        ruled = np.isin(self._answered.rows, list(rulings))
        for at in ruled.nonzero()[0].tolist():
            self._verdicts[at], self._messages[at] = rulings[int(self._answered.rows[at])]
        self._lengths[ruled] = self._steps[ruled] = -1
        self.reversed[ruled] = False

    def table(self) -> pa.Table:
        puzzle, count = self._answered.puzzle, len(self._answered)
        is_measured = (self._verdicts <= Verdict.SUBOPTIMAL) & (self._lengths >= 0)
        excess = np.where(is_measured, self._lengths - self._optimum, -1)
        numbers = excess, self._steps, self._lengths, self._optimum.astype(np.int64)
        columns = [
            board_texts(self._answered.boards),
            pa.repeat(str(puzzle.shape), count),
            pa.repeat(puzzle.goal_name, count),
            pa.array([verdict.word for verdict in Verdict]).take(self._verdicts),
            *(pa.array(values, mask=values < 0) for values in numbers),
            pa.array(self._messages, pa.string()),
        ]
        return pa.Table.from_arrays(columns, schema=SCHEMA)

    def _replay(
        self, positions: NDArray[np.intp], moves: PackedMoves, lengths: NDArray[np.int64]
    ) -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
        puzzle = self._answered.puzzle
        played = replay(puzzle, self._answered.boards[positions], moves, lengths)
        at_goal = (played.boards == puzzle.goal_board).all(axis=1)
        return played.steps, at_goal & (played.steps == lengths)

    def _compare_with_optimum(self) -> None:
        solves = self._verdicts == Verdict.UNPROVEN
        # A solution as short as what a limited search proved is itself the rest of the proof.
        bounds = self._answered.answers.records["lower_bound"]
        proven = solves & (self._optimum < 0) & (self._lengths == bounds)
        self._optimum[proven] = bounds[proven]
        known = solves & (self._optimum >= 0)
        longer = self._lengths[known] > self._optimum[known]
        self._verdicts[known] = np.where(longer, Verdict.SUBOPTIMAL, Verdict.OPTIMAL)
        self._messages[solves & ~known] = "it solves the board, whose shortest length was not found"


def _by_length(texts: pa.Array) -> Iterator[NDArray[np.intp]]:
    """Positions in parts, so that one very long solution does not pad all the others."""
    sizes = np.diff(text_offsets(texts))
    order = np.argsort(sizes, kind="stable")
    while len(order):
        count = max(_MOVES_AT_ONCE // max(int(sizes[order[-1]]), 1), 1)
        yield np.sort(order[-count:])
        order = order[:-count]


def _moves_and_rest(page: Page) -> tuple[pa.Array, pa.Table]:
    if page.labels is None:
        return pa.repeat("", page.size), pa.table({})
    name = moves_column(page.labels)
    return as_text(flat(page.labels[name])).fill_null(""), page.labels.drop_columns(name)


def _are_claims(texts: pa.Array) -> pa.Array:
    if not has_any(texts, b"-oO"):  # Every claim has one of these, and plain moves have none.
        return pa.repeat(False, len(texts))
    return pc.match_substring_regex(texts, _CLAIM)


def _claims_by_status(moves: pa.Array, labels: pa.Table) -> pa.Array:
    """A results file leaves `moves` empty, and says `unsolvable` in `status`."""
    are_empty = pc.equal(moves, "")
    for name in labels.column_names:
        if column_key(name) == "status" and are_empty.true_count:
            return pc.and_(are_empty, _are_claims(as_text(flat(labels[name])).fill_null("")))
    return pa.repeat(False, len(moves))
