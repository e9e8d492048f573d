import pytest
from hypothesis import given
from hypothesis import strategies as st

from tilesweep.shared.errors import InputError
from tilesweep.shared.network.address import Address, Service


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("redis://localhost", "redis://localhost:6379/0"),
        ("redis://me:secret@localhost:7000/3", "redis://localhost:7000/3"),
        ("redis://[::1]?password=secret&db=2", "redis://[::1]:6379/2"),
        ("rediss://:secret@localhost?ssl_cert_reqs=required", "rediss://localhost:6379/0"),
        ("unix://:secret@/run/redis.sock?db=1", "unix:///run/redis.sock?db=1"),
        ("redis+socket:///run/redis.sock", "unix:///run/redis.sock"),
    ],
)
def test_an_address_is_shown_without_its_password(url, shown):
    address = Address.parse(url)
    assert str(address) == shown
    assert "secret" not in repr(Service(address, address))
    assert Address.parse(address.secret_url()) == address


@given(st.text(st.characters(codec="utf-8"), min_size=1))
def test_any_password_survives_a_url(password):
    address = Address("localhost", password=password)
    assert Address.parse(address.secret_url()) == address


@pytest.mark.parametrize(
    "url",
    [
        "redis://:sec/ret@localhost",
        "redis://:sec#ret@localhost",
        "redis://:sec?ret@localhost",
        "redis://sec:1/ret@localhost",
        "redis://:sec[ret@localhost",
        "redis://:secret",
        "secret@localhost:6379",
        "http://:secret@localhost",
        "unix://secret",
        "redis://localhost?passwd=secret",
    ],
)
def test_a_malformed_url_is_refused_without_quoting_it(url):
    with pytest.raises(InputError, match="A Redis URL is") as caught:
        Address.parse(url)
    assert "sec" not in str(caught.value)


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("rediss://localhost?ssl_cert_reqs=none", "always verified"),
        ("redis://localhost?ssl_ca_certs=ca.pem", "starts with rediss"),
    ],
)
def test_a_url_cannot_weaken_tls(url, cause):
    with pytest.raises(InputError, match=cause):
        Address.parse(url)
