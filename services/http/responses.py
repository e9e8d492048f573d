"""The JSON that callers get, as the OpenAPI document describes it."""

from pydantic import BaseModel, Field


class Row(BaseModel, extra="allow"):
    """A result. `best_moves`, `solutions` and the input's own columns may follow."""

    id: str
    board: str | None
    shape: str | None
    goal: str | None
    rank: str | None
    status: str
    length: int | None
    moves: str | None
    lower_bound: int | None
    nodes: int | None
    seconds: float | None
    cached: bool | None
    message: str | None


class Hint(BaseModel):
    status: str = Field(description="solved, unsolvable, or limit if the time ran out")
    move: str | None = Field(description="Where the blank goes, unless `moves` says otherwise")
    tile: int | None = Field(description="The tile to slide")
    distance: int | None = Field(description="Moves to the goal, this one included")
    lower_bound: int | None


class JobStatus(BaseModel, extra="allow"):
    """What `tilesweep status --json` prints."""

    id: str
    name: str
    state: str
    ended: bool
    message: str | None
    total: int
    done: int
    counts: dict[str, int]
    histogram: dict[str, int]
    mean_length: float | None
    boards_per_second: float
    seconds_left: float | None


class NewJob(JobStatus):
    notes: list[str] = Field(description="Remarks on the input, such as a goal that suits it")


class Ticket(BaseModel):
    ticket: str


class Worker(BaseModel, extra="allow"):
    name: str
    host: str
    cores: int
    busy: int
    boards_per_second: float
    nodes_per_second: float
    last_seen: float = Field(description="Seconds ago")
