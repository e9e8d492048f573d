"""Settings from `TILESWEEP_*` environment variables."""

import os
from pathlib import Path

import platformdirs
from pydantic import BaseModel, ByteSize, ConfigDict, Field, SecretStr, ValidationError

from tilesweep.shared.errors import InputError

_PREFIX = "TILESWEEP_"


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True)

    home: Path = Field(default_factory=lambda: platformdirs.user_data_path("tilesweep"))
    tables: Path = Field(default_factory=lambda: platformdirs.user_cache_path("tilesweep"))
    table_memory: ByteSize = ByteSize(10**9)
    search_memory: ByteSize = ByteSize(256 * 2**20)
    redis_url: SecretStr | None = None
    cache_url: SecretStr | None = None
    api_token: SecretStr | None = None
    lease_seconds: float = Field(default=10, ge=1, le=3600)  # Until a silent process is dead.


def load_settings() -> Settings:
    # pydantic-settings would do this too, but its import is a tenth of a short command.
    given = {name: os.environ.get(_PREFIX + name.upper()) for name in Settings.model_fields}
    try:
        return Settings.model_validate({name: text for name, text in given.items() if text})
    except ValidationError as error:
        fault = error.errors()[0]
        raise InputError(f"{_PREFIX}{str(fault['loc'][0]).upper()}: {fault['msg']}") from None


def available_cores() -> int:
    """The cores that this process may run on."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
