import pytest

from tilesweep.shared.errors import InputError
from tilesweep.shared.settings import load_settings


def test_variables_are_parsed_and_an_empty_one_is_unset(monkeypatch):
    monkeypatch.setenv("TILESWEEP_SEARCH_MEMORY", "2MiB")
    monkeypatch.setenv("TILESWEEP_API_TOKEN", "secret")
    monkeypatch.setenv("TILESWEEP_LEASE_SECONDS", "")
    settings = load_settings()
    assert (settings.search_memory, settings.lease_seconds) == (2 * 2**20, 10)
    assert settings.api_token.get_secret_value() == "secret"


def test_a_bad_value_names_its_variable(monkeypatch):
    monkeypatch.setenv("TILESWEEP_TABLE_MEMORY", "plenty")
    with pytest.raises(InputError, match="TILESWEEP_TABLE_MEMORY"):
        load_settings()
