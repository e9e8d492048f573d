"""What routes share for the life of the server."""

from typing import Annotated

from fastapi import Depends, Request

from tilesweep.services.cluster import Client, Job


async def _client(request: Request) -> Client:
    client: Client = request.app.state.client
    return client


ServiceClient = Annotated[Client, Depends(_client)]


def _job(id: str, client: ServiceClient) -> Job:
    return client.job(id)


NamedJob = Annotated[Job, Depends(_job)]
