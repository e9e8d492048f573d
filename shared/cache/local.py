"""The calling thread's own SQLite cache, kept open because opening costs more than a lookup."""

import os
import threading

from tilesweep.shared.cache.sqlite import SqliteCache
from tilesweep.shared.settings import load_settings


class _Kept(threading.local):
    cache: SqliteCache | None = None
    home_setting: str | None = None


_kept = _Kept()


def thread_cache() -> SqliteCache:
    home_setting = os.environ.get("TILESWEEP_HOME")
    if _kept.cache is None or _kept.home_setting != home_setting:
        _close()
        _kept.cache, _kept.home_setting = SqliteCache(load_settings().home), home_setting
    return _kept.cache


def _close() -> None:
    if _kept.cache is not None:
        _kept.cache.close()


os.register_at_fork(before=_close)  # An SQLite connection must not cross a fork.
