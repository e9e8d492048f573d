"""What callers send. Options have the names that they have on the command line and in Python."""

from typing import Annotated, Any, Self

from fastapi import Request
from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    ValidationInfo,
    create_model,
    field_validator,
    model_validator,
)

from tilesweep.services.http import limits
from tilesweep.services.reading import ReadOptions
from tilesweep.services.reading.board.notation import board_as_text
from tilesweep.services.reading.board.puzzles import shape_text
from tilesweep.services.writing import WriteOptions
from tilesweep.shared.options import SolveOptions
from tilesweep.shared.vocabulary import Format, Notation, Order

SCHEMA_ADDRESS = "#/components/schemas/{model}"

Board = Annotated[str, Field(description="Tiles row by row", examples=["2 3 4 1 5 x 7 6 8"])]
Boards = Annotated[
    list[Any],
    Field(
        description="Each is a text, a list, a grid, or an object with `board` and `id`",
        examples=[["2 3 4 1 5 x 7 6 8", {"id": "easy", "board": [[1, 2], [0, 3]]}]],
    ),
]


class Options(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @classmethod
    def of(cls, request: Request) -> Self:
        """For the busiest routes: several times as quick as FastAPI's own reading of a query."""
        return cls.model_validate(dict(request.query_params))

    @classmethod
    def documented(cls) -> dict[str, Any]:
        """OpenAPI for a query that is read by `of`."""
        schema = cls.model_json_schema(ref_template=SCHEMA_ADDRESS)
        required = schema.get("required", ())
        parameters = [
            {"name": name, "in": "query", "required": name in required, "schema": field}
            for name, field in schema["properties"].items()
        ]
        return {"parameters": parameters}

    def joined_by(self, body: BaseModel) -> Self:
        """These options from the query, and those that stand beside the boards in a JSON body."""
        if not body.model_extra:
            return self
        return self.model_validate(self.model_dump(exclude_defaults=True) | body.model_extra)


class PuzzleOptions(Options):
    shape: str | None = Field(None, description="ROWSxCOLUMNS, unless square", examples=["3x3"])
    goal: str | None = Field(
        None, description="blank-last, blank-first, snail, or a board", examples=["blank-last"]
    )

    @field_validator("shape", "goal", mode="before")
    @classmethod
    def _take_lists_as_python_does(cls, value: Any, field: ValidationInfo) -> Any:
        as_text = shape_text if field.field_name == "shape" else board_as_text
        return as_text(value) if isinstance(value, list) else value


class Reading(PuzzleOptions):
    order: Order | None = None

    def reading(self) -> ReadOptions:
        return ReadOptions(self.shape, self.goal, self.order)


class Spelling(Options):
    moves: Notation = Notation.BLANK

    def writing(self, solved_with: SolveOptions) -> WriteOptions:
        return WriteOptions(self.moves, solved_with.best_moves, solved_with.all_solutions)


# The query and the body may each hold some of the options, so only `solving` checks them together.
_SOLVE_FIELDS: dict[str, Any] = {
    name: (field.annotation, field) for name, field in SolveOptions.model_fields.items()
}
_SolveFields: Any = create_model("SolveFields", __base__=Options, **_SOLVE_FIELDS)


class Solving(Reading, _SolveFields):  # type: ignore[misc]
    def solving(self) -> SolveOptions:
        return SolveOptions(**self.model_dump(include=set(_SOLVE_FIELDS)))


class SolutionQuery(Reading, Spelling):
    board: Board | None = None
    rank: str | None = Field(None, description="Instead of `board`, with `shape`")

    @model_validator(mode="after")
    def _name_one_board(self) -> Self:
        if (self.board is None) == (self.rank is None):
            raise ValueError("give either `board`, or `shape` and `rank`")
        return self


class HintQuery(Reading, Spelling):
    board: Board


class LookupQuery(Reading, Spelling):
    format: Format | None = Field(None, description="By default, a JSON array")


class SolveQuery(LookupQuery, Solving):
    wait: float = Field(limits.SOLVE_SECONDS, gt=0, le=limits.MOST_SOLVE_SECONDS)


class JobQuery(Solving):
    name: str = Field("", max_length=500, description="For a file, its name")
    stats_only: bool = False
    header: bool | None = Field(None, description="Whether a first row of 0,1,2... is a header")

    def reading(self) -> ReadOptions:
        return ReadOptions(self.shape, self.goal, self.order, header=self.header)


class JobsQuery(Options):
    limit: int = Field(100, ge=1, le=limits.MOST_LISTED_JOBS)


class ResultsQuery(Spelling):
    format: Format = Format.CSV
    follow: bool = Field(False, description="Wait for every row")
    ticket: str | None = None


class RowsQuery(Spelling):
    limit: int = Field(100, ge=1, le=limits.MOST_PREVIEW_ROWS)


class RetryQuery(Options):
    time_limit: float | None = Field(None, ge=0, description="A new limit; 0 is none")
    node_limit: int | None = Field(None, ge=0, description="A new limit; 0 is none")


class _Body(BaseModel, extra="allow"):
    @model_validator(mode="before")
    @classmethod
    def _take_a_list_as_the_boards(cls, value: Any) -> Any:
        return {"boards": value} if isinstance(value, list) else value


class BoardsBody(_Body):
    """Any option of the query may stand here too."""

    boards: Boards


class SweepBody(PuzzleOptions):
    random: int | None = None
    seed: int = 0
    ranks: str | None = Field(None, description="A:B, which excludes B")
    all: bool = False


class JobBody(_Body):
    """Boards or a sweep. Any option of the query may stand here too."""

    boards: Boards | None = None
    sweep: SweepBody | None = Field(None, examples=[{"shape": "3x3", "random": 1000}])

    @model_validator(mode="after")
    def _hold_one_source(self) -> Self:
        if (self.boards is None) == (self.sweep is None):
            example = '{"sweep": {"shape": "4x4", "random": 1000}}'
            raise ValueError(f"give either `boards` or `sweep`, as in {example}")
        return self


def documented(body: type[_Body], others: dict[str, Any] | None = None) -> dict[str, Any]:
    """OpenAPI for a body that its route reads itself: as JSON, or by `others`' media types."""
    schemas = {"application/json": {"$ref": SCHEMA_ADDRESS.format(model=body.__name__)}}
    content = {kind: {"schema": schema} for kind, schema in (schemas | (others or {})).items()}
    return {"requestBody": {"required": True, "content": content}}
