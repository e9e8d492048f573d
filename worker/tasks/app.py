"""The Celery application. It imports no solver, since the collector sends its task by name."""

from celery import Celery

from tilesweep.shared.ledger.ledger import CELERY_PREFIX, CELERY_QUEUE
from tilesweep.shared.network.address import Address
from tilesweep.shared.network.connection import CONNECT_SECONDS, REPLY_SECONDS

TASK_NAME = "tilesweep.work"


def make_app(address: Address) -> Celery:
    app = Celery("tilesweep", set_as_current=False)
    app.conf.update(
        # These two win over CELERY_BROKER_URL, which may be set for another program.
        broker_read_url=_broker_url(address),
        broker_write_url=_broker_url(address),
        broker_use_ssl=address.tls and address.tls_options,
        broker_transport_options={
            "global_keyprefix": CELERY_PREFIX,
            "socket_timeout": REPLY_SECONDS,
            "socket_connect_timeout": CONNECT_SECONDS,
            "socket_keepalive": True,
            "max_retries": 0,  # A sender has its own way to wait for Redis.
        },
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        broker_channel_error_retry=True,  # Or else a full Redis ends the worker.
        task_default_queue=CELERY_QUEUE,
        task_serializer="msgpack",
        accept_content=["msgpack"],
        task_ignore_result=True,
        task_publish_retry=False,
        # A message holds no work, so it does not matter who prefetches, loses or repeats it.
        task_acks_late=False,
        worker_prefetch_multiplier=1,
        worker_enable_prefetch_count_reduction=False,
        worker_enable_remote_control=False,
        worker_proc_alive_timeout=60,
    )
    return app


def _broker_url(address: Address) -> str:
    if address.socket:
        return f"redis+socket://{address.login}{address.socket}?virtual_host={address.database}"
    return f"redis://{address.login}{str(address).partition('://')[2]}"
