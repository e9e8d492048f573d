"""What a user may say about the input, to settle what the input does not."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

from tilesweep.shared.vocabulary import Notation, Order, chosen

# Takes a remark that the user should see, and that is no error.
OnNote: TypeAlias = Callable[[str], None]


@dataclass(frozen=True)
class ReadOptions:
    shape: object = None  # "2x3", or rows and columns.
    goal: object = None  # A name, or a board in any form.
    order: str | None = None
    moves: str | None = None
    header: bool | None = None  # Whether a first row of 0,1,2,... names the columns.

    def __post_init__(self) -> None:
        if self.order is not None:
            chosen("--order", self.order, Order)
        if self.moves is not None:
            chosen("--moves", self.moves, Notation)
