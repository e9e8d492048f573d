"""A service's two stores: the ledger and the cache."""

from typing import NamedTuple, Self

from tilesweep.shared.cache.redis import SHARE_ALONE, RedisCache
from tilesweep.shared.ledger.ledger import Ledger
from tilesweep.shared.network.address import Service
from tilesweep.shared.network.connection import Connection
from tilesweep.shared.settings import load_settings


class Stores(NamedTuple):
    ledger: Ledger
    cache: RedisCache

    @classmethod
    def of(cls, service: Service) -> Self:
        """Nothing connects until it is used."""
        ledger = Ledger(Connection(service.ledger), load_settings().lease_seconds)
        connection = Connection(service.cache)
        if service.cache_is_apart:
            return cls(ledger, RedisCache(connection, SHARE_ALONE))
        return cls(ledger, RedisCache(connection))

    def check(self) -> None:
        """Raise `ServiceError` unless both are within reach and fit for their use."""
        self.ledger.check()
        self.cache.connection.check_version()

    def close(self) -> None:
        self.ledger.connection.close()
        self.cache.close()
