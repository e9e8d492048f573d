"""One row of answers, as Python users get it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tilesweep.shared.boards.moves import LETTERS, spell
from tilesweep.shared.boards.puzzle import board_text
from tilesweep.shared.boards.ranks import rank
from tilesweep.shared.options import SolveOptions
from tilesweep.shared.vocabulary import Status
from tilesweep.shared.work.answers import NO_LENGTH, Answered
from tilesweep.shared.work.pages import Page

_COLUMNS = (
    *("id", "board", "shape", "goal", "rank", "status", "length", "moves"),
    *("lower_bound", "nodes", "seconds", "cached", "message"),
)


class Result:
    """A view of one row. Its attributes are the result's columns, and `None` where one is empty.

    `answered` is `None` for an invalid row, whose message is in `page`. The `options` of the
    solving say which optional columns there are.
    """

    __slots__ = ("_answered", "_at", "_options", "_page", "_row")

    def __init__(
        self,
        answered: Answered | None,
        at: int = 0,
        row: int = 0,
        page: Page | None = None,
        options: SolveOptions | None = None,
    ) -> None:
        self._answered, self._at, self._row, self._page = answered, at, row, page
        self._options = options

    @property
    def id(self) -> str:
        """The input's own id, or else the row's number from 1."""
        own = self._labels().get("id")
        return str(self._row + 1 if own is None else own)

    @property
    def extra(self) -> dict[str, Any]:
        """The input's other columns."""
        return {name: value for name, value in self._labels().items() if name != "id"}

    @property
    def tiles(self) -> NDArray[np.uint8] | None:
        """The board as a grid."""
        if self._answered is None:
            return None
        grid: NDArray[np.uint8] = self._answered.boards[self._at]
        return grid.reshape(self._answered.puzzle.shape)

    @property
    def board(self) -> str | None:
        return None if self._answered is None else board_text(self._answered.boards[self._at])

    @property
    def shape(self) -> str | None:
        return None if self._answered is None else str(self._answered.puzzle.shape)

    @property
    def goal(self) -> str | None:
        return None if self._answered is None else self._answered.puzzle.goal_name

    @property
    def rank(self) -> int | None:
        return None if self._answered is None else int(rank(self._answered.boards[[self._at]])[0])

    @property
    def status(self) -> str:
        return Status(self._field("status", Status.INVALID)).word

    @property
    def length(self) -> int | None:
        return self._moves_counted("length")

    @property
    def moves(self) -> str | None:
        """Where the blank goes: `u`, `d`, `l` or `r`."""
        if self._answered is None or (length := self.length) is None:
            return None
        return spell(self._answered.answers.moves[self._at], length)

    @property
    def lower_bound(self) -> int | None:
        return self._moves_counted("lower_bound")

    @property
    def nodes(self) -> int | None:
        return None if self._answered is None else int(self._field("nodes", 0))

    @property
    def seconds(self) -> float | None:
        return None if self._answered is None else round(float(self._field("seconds", 0)), 6)

    @property
    def cached(self) -> bool | None:
        return None if self._answered is None else bool(self._field("cached", False))

    @property
    def message(self) -> str | None:
        if self._answered is not None:
            return self._answered.answers.messages.get(self._at)
        return None if self._page is None else self._page.invalid[self._row]

    @property
    def best_moves(self) -> str:
        """With `best_moves=True`, every first move that starts a shortest solution."""
        bits = self._field("best_moves", 0)
        return "".join(letter for code, letter in enumerate(LETTERS) if bits >> code & 1)

    @property
    def solutions(self) -> list[str]:
        """With `all_solutions=True`, every shortest solution."""
        return [] if self._answered is None else self._answered.answers.solutions.get(self._at, [])

    def as_dict(self) -> dict[str, Any]:
        """The result's columns as JSON has them, where a rank is a string."""
        row = {name: getattr(self, name) for name in _COLUMNS}
        if self._options and self._options.best_moves:
            row["best_moves"] = self.best_moves if self.status == Status.SOLVED.word else None
        if self._options and self._options.all_solutions:
            row["solutions"] = self.solutions or None
        return row if row["rank"] is None else row | {"rank": str(row["rank"])}

    def __repr__(self) -> str:
        shown = ("board", "status", "length", "moves", "message")
        values = ((name, getattr(self, name)) for name in shown)
        fields = ", ".join(f"{name}={value!r}" for name, value in values if value is not None)
        return f"Result({fields})"

    def __str__(self) -> str:
        if self.length is not None:
            moves = f"{self.length} move{'' if self.length == 1 else 's'}"
            proof = "the shortest" if self.status == Status.SOLVED.word else "not proven shortest"
            return f"{moves}, {proof}: {self.moves}".removesuffix(": ")
        return ": ".join(filter(None, [self.status, self.message]))

    def _repr_html_(self) -> str:
        from tilesweep.services.drawing import solution_html

        return solution_html(str(self), self.tiles, self.moves or "")

    def _field(self, name: str, if_invalid: int) -> Any:
        if self._answered is None:
            return if_invalid
        return self._answered.answers.records[name].item(self._at)

    def _moves_counted(self, name: str) -> int | None:
        count: int = self._field(name, NO_LENGTH)
        return None if count == NO_LENGTH else count

    def _labels(self) -> dict[str, Any]:
        if self._page is None or not self._page.labels:
            return {}
        row: dict[str, Any]
        [row] = self._page.labels.slice(self._row - self._page.first_row, 1).to_pylist()
        return row
