import os

import pytest
from hypothesis import settings

pytest_plugins = ["tests.cluster"]

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    """Each test has its own cache and no service. Built tables are shared, as they are slow."""
    for name in list(os.environ):
        if name.startswith("TILESWEEP_") and name != "TILESWEEP_TABLES":
            monkeypatch.delenv(name)
    monkeypatch.setenv("TILESWEEP_HOME", str(tmp_path / "home"))
