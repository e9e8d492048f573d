"""How to solve: the options that travel with a job, from any interface to the search."""

import math
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from tilesweep.shared.errors import InputError
from tilesweep.shared.vocabulary import Algorithm, Heuristic

MOST_CELLS_WITHOUT_TIME_LIMIT = 16
DEFAULT_TIME_LIMIT = 60.0
MOST_SOLUTIONS = 100_000
MOST_MOVES = 32_000  # Lengths are stored in 16 bits.


class SolveOptions(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    algorithm: Algorithm = Algorithm.AUTO
    heuristic: Heuristic | None = None
    partition: str | None = Field(None, max_length=1000)
    weight: float | None = Field(None, ge=1, le=1000)
    depth_limit: int | None = Field(None, ge=0, le=MOST_MOVES)
    time_limit: float | None = Field(None, ge=0)  # 0 lifts the default limit.
    node_limit: int | None = Field(None, ge=1, lt=2**63)
    best_moves: bool = False
    all_solutions: bool = False
    max_solutions: int = Field(1000, ge=1, le=MOST_SOLUTIONS)
    cache: bool = True

    @classmethod
    def checked(cls, **options: Any) -> Self:
        """Build options from a user's values; a bad one is named as its command-line option."""
        try:
            return cls(**options)
        except ValidationError as error:
            fault = error.errors()[0]
            option = "".join(f"--{name}: ".replace("_", "-") for name in fault["loc"])
            raise InputError(option + fault["msg"].removeprefix("Value error, ")) from None

    @property
    def uses_cache(self) -> bool:
        return self.cache and self.algorithm is Algorithm.AUTO

    def seconds_for(self, cells: int) -> float:
        """The time limit of one board."""
        if self.time_limit is None and cells > MOST_CELLS_WITHOUT_TIME_LIMIT:
            return DEFAULT_TIME_LIMIT
        return self.time_limit or math.inf
