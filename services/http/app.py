"""Puts the routes, the dashboard and the guard together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

import anyio.to_thread
from fastapi import FastAPI
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from pydantic.json_schema import models_json_schema

from tilesweep.services.cluster import Client
from tilesweep.services.http import limits
from tilesweep.services.http.access import Access
from tilesweep.services.http.errors import PROBLEMS, answer_errors
from tilesweep.services.http.guard import Guard
from tilesweep.services.http.lookups import SharedLookups
from tilesweep.services.http.requests import SCHEMA_ADDRESS, BoardsBody, HintQuery, JobBody
from tilesweep.services.http.routes import hints, jobs, monitoring, solutions

_STATIC = Path(__file__).with_name("static")


class _Api(FastAPI):
    def openapi(self) -> dict[str, Any]:
        """Add what FastAPI cannot see: the token, and what routes read themselves."""
        document = super().openapi()
        components = document["components"]
        models = (BoardsBody, JobBody, HintQuery)
        _, schemas = models_json_schema(
            [(model, "validation") for model in models], ref_template=SCHEMA_ADDRESS
        )
        components["schemas"] |= schemas["$defs"]
        if self.state.access.token is not None:
            components["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
            document["security"] = [{"token": []}]
        return document


def create_app(client: Client, access: Access) -> FastAPI:
    app = _Api(
        title="tilesweep",
        summary="Shortest solutions of sliding-tile puzzles",
        version="1",  # Of the API, not of the release.
        responses=PROBLEMS,
        lifespan=_with_threads_for_waiting,
        generate_unique_id_function=lambda route: route.name,
        openapi_url=None if access.hints_only else "/openapi.json",
        docs_url=None,  # Those pages load their scripts from other hosts.
        redoc_url=None,
    )
    app.state.client, app.state.access = client, access
    app.state.lookups = SharedLookups(client.cache)
    answer_errors(app)
    # Routes are tried in turn, so the busiest come first.
    busiest = [hints.router] if access.hints_only else [solutions.router, hints.router]
    for router in (*busiest, monitoring.health_router):
        app.include_router(router)
    if not access.hints_only:
        app.include_router(jobs.router)
        app.include_router(monitoring.router)
        app.add_api_route("/", _dashboard, methods=["GET", "HEAD"], include_in_schema=False)
        app.mount("/static", StaticFiles(directory=_STATIC))
    if access.hint_origins:
        # It only marks answers as readable. The guard, outside it, decides who gets any.
        app.add_middleware(
            CORSMiddleware, allow_origins=access.hint_origins, allow_private_network=True
        )
    app.add_middleware(Guard, access=access)
    return app


async def _dashboard() -> FileResponse:
    return FileResponse(_STATIC / "index.html")


@asynccontextmanager
async def _with_threads_for_waiting(_: FastAPI) -> AsyncIterator[None]:
    anyio.to_thread.current_default_thread_limiter().total_tokens += limits.MOST_WAITING
    yield
