"""How to solve: the options that travel with a job, from any interface to the search."""

import math
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from tilesweep.shared.errors import InputError
from tilesweep.shared.vocabulary import INFORMED, UNPROVING, Algorithm, Heuristic

MOST_CELLS_WITHOUT_TIME_LIMIT = 16
DEFAULT_TIME_LIMIT = 60.0
MOST_SOLUTIONS = 100_000
MOST_MOVES = 32_000  # Lengths are stored in 16 bits.
DEFAULT_WEIGHT = 2.0
DEFAULT_MAX_SOLUTIONS = 1000

# Options that mean something to only a few algorithms. Another would silently ignore them.
ALGORITHMS_TAKING = {
    "heuristic": INFORMED,
    "partition": INFORMED,
    "weight": (Algorithm.WEIGHTED,),
    "depth_limit": (Algorithm.DLS, Algorithm.IDDFS, Algorithm.IDASTAR),
}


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
    max_solutions: int = Field(DEFAULT_MAX_SOLUTIONS, ge=1, le=MOST_SOLUTIONS)
    cache: bool = True

    @model_validator(mode="before")
    @classmethod
    def _search_with_a_chosen_heuristic(cls, values: Any) -> Any:
        """`auto` has its own heuristic, so choosing another asks for `idastar` with it."""
        if isinstance(values, dict) and values.get("algorithm", Algorithm.AUTO) == Algorithm.AUTO:
            if values.get("partition") is not None or values.get("heuristic") not in (None, "pdb"):
                return {**values, "algorithm": Algorithm.IDASTAR}
            return {**values, "heuristic": None}
        return values

    @model_validator(mode="after")
    def _suit_the_algorithm(self) -> Self:
        for name, algorithms in ALGORITHMS_TAKING.items():
            if getattr(self, name) is not None and self.algorithm not in algorithms:
                raise ValueError(
                    f"--{name.replace('_', '-')} is for --algorithm {', '.join(algorithms)}; "
                    f"{self.algorithm} does not use it"
                )
        if self.algorithm is Algorithm.DLS and self.depth_limit is None:
            raise ValueError("--algorithm dls needs --depth-limit")
        if self.partition is not None and self.heuristic not in (None, Heuristic.PDB):
            raise ValueError(f"--partition is for --heuristic pdb, not {self.heuristic}")
        if self.max_solutions != DEFAULT_MAX_SOLUTIONS and not self.all_solutions:
            raise ValueError("--max-solutions is the cap of --all-solutions; give that too")
        if (self.best_moves or self.all_solutions) and self.algorithm in UNPROVING:
            option = "--best-moves" if self.best_moves else "--all-solutions"
            raise ValueError(f"{option} needs an optimal algorithm, and {self.algorithm} is not")
        return self

    @classmethod
    def checked(cls, **options: Any) -> Self:
        """Build options from a user's values; a bad one is named as its command-line option."""
        try:
            return cls(**options)
        except ValidationError as error:
            fault = error.errors()[0]
            if fault["type"] == "extra_forbidden":
                known = ", ".join(cls.model_fields)
                unknown = str(fault["loc"][0])[:40]
                raise InputError(f"{unknown!r} is no solving option; those are {known}") from None
            option = "".join(f"--{name}: ".replace("_", "-") for name in fault["loc"])
            raise InputError(option + fault["msg"].removeprefix("Value error, ")) from None

    @property
    def uses_cache(self) -> bool:
        return self.cache and self.algorithm is Algorithm.AUTO

    @property
    def chosen_heuristic(self) -> Heuristic:
        """For an informed strategy. The default is the strongest that needs no tables."""
        default = Heuristic.LINEAR_CONFLICT if self.partition is None else Heuristic.PDB
        return self.heuristic or default

    def seconds_for(self, cells: int) -> float:
        """The time limit of one board."""
        if self.time_limit is None and cells > MOST_CELLS_WITHOUT_TIME_LIMIT:
            return DEFAULT_TIME_LIMIT
        return self.time_limit or math.inf
