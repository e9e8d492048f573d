"""What a user may say about the input, to settle what the input does not."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from typing import TypeAlias

from tilesweep.shared.errors import InputError
from tilesweep.shared.vocabulary import Notation, Order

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
        _check_choice("--order", self.order, Order)
        _check_choice("--moves", self.moves, Notation)


def _check_choice(option: str, value: str | None, choices: type[StrEnum]) -> None:
    if value is not None and value not in list(choices):
        raise InputError(f"{option} is one of {', '.join(choices)}, not {str(value)[:40]!r}")
