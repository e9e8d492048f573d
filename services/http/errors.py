"""Every error is JSON that names its cause. This is the one map from error to HTTP status."""

from collections.abc import Mapping
from functools import partial
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel, ValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from tilesweep.shared.errors import InputError, TilesweepError, TooLargeError, UnknownJobError

# The most specific class wins.
_STATUS_OF_ERROR: dict[type[Exception], HTTPStatus] = {
    InputError: HTTPStatus.BAD_REQUEST,
    ClientDisconnect: HTTPStatus.BAD_REQUEST,
    UnknownJobError: HTTPStatus.NOT_FOUND,
    TooLargeError: HTTPStatus.REQUEST_ENTITY_TOO_LARGE,
    TilesweepError: HTTPStatus.SERVICE_UNAVAILABLE,
    OSError: HTTPStatus.SERVICE_UNAVAILABLE,  # A full disk, or a wait that timed out.
}


class Problem(BaseModel):
    message: str


PROBLEMS: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": Problem, "description": "The request is at fault"},
    503: {"model": Problem, "description": "Redis or the workers are away"},
}


def problem(status: int, message: str, headers: Mapping[str, str] | None = None) -> JSONResponse:
    # A message may quote input that is not valid Unicode.
    return JSONResponse({"message": message.encode(errors="replace").decode()}, status, headers)


def answer_errors(app: FastAPI) -> None:
    async def explained(status: int, _: Request, error: Exception) -> JSONResponse:
        return problem(status, str(error))

    for kind, status in _STATUS_OF_ERROR.items():
        app.add_exception_handler(kind, partial(explained, status))

    @app.exception_handler(HTTPException)
    async def refused(_: Request, error: HTTPException) -> JSONResponse:
        return problem(error.status_code, error.detail, error.headers)

    @app.exception_handler(RequestValidationError)
    @app.exception_handler(ValidationError)
    async def malformed(_: Request, error: ValidationError) -> JSONResponse:
        fault = error.errors()[0]
        place = ".".join(str(name) for name in fault["loc"] if name != "query")
        cause = fault["msg"].removeprefix("Value error, ")
        if fault["type"] == "extra_forbidden":
            cause = "no such option is taken here; /openapi.json lists those that are"
        return problem(400, f"{place}: {cause}" if place else cause)

    @app.exception_handler(Exception)
    async def crashed(_: Request, error: Exception) -> JSONResponse:
        return problem(500, f"tilesweep failed with {type(error).__name__}; its log has the cause")
