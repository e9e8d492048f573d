"""Settings from `TILESWEEP_*` environment variables."""

import os
from pathlib import Path

import platformdirs
from pydantic import ByteSize, Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from tilesweep.shared.errors import InputError

_PREFIX = "TILESWEEP_"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix=_PREFIX, env_ignore_empty=True, frozen=True)

    home: Path = Field(default_factory=lambda: platformdirs.user_data_path("tilesweep"))
    tables: Path = Field(default_factory=lambda: platformdirs.user_cache_path("tilesweep"))
    table_memory: ByteSize = ByteSize(10**9)
    search_memory: ByteSize = ByteSize(256 * 2**20)
    redis_url: SecretStr | None = None
    cache_url: SecretStr | None = None
    api_token: SecretStr | None = None
    lease_seconds: float = Field(default=10, ge=1, le=3600)  # Until a silent process is dead.


def load_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        fault = error.errors()[0]
        raise InputError(f"{_PREFIX}{str(fault['loc'][0]).upper()}: {fault['msg']}") from None


def available_cores() -> int:
    """The cores that this process may run on."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
