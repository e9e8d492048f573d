"""The log of a long-running part, on standard error."""

import logging

_QUIET_SECONDS = 60


class _CalmCelery(logging.Filter):
    """Through an outage Celery repeats itself several times a second, with tracebacks."""

    def __init__(self) -> None:
        super().__init__()
        self._last_said: dict[tuple[str, int], float] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        # Under its own name, Celery's worker reports only what it cannot recover from.
        if record.name.startswith("tilesweep") or record.name == "celery.worker":
            return True
        origin = record.pathname, record.lineno
        if record.created - self._last_said.get(origin, 0) < _QUIET_SECONDS:
            return False
        self._last_said[origin] = record.created
        record.exc_info = None
        return True


def start_logging(part: str) -> None:
    handler = logging.StreamHandler()
    handler.addFilter(_CalmCelery())
    logging.basicConfig(
        format=f"%(asctime)s {part}: %(message)s", datefmt="%Y-%m-%d %H:%M:%S", handlers=[handler]
    )
    logging.getLogger("tilesweep").setLevel(logging.INFO)
