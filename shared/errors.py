"""Errors whose message is fit to show a user: it names the cause and, if there is one, the fix."""


class TilesweepError(Exception):
    """The root of every error that tilesweep raises on purpose."""


class InputError(TilesweepError, ValueError):
    """A board, a file or an option cannot be used as given."""


class TooLargeError(InputError):
    """Input is past a stated limit."""


class StorageError(TilesweepError):
    """Tables, the cache or an output file cannot be written or read."""


class FormatVersionError(StorageError):
    """Stored data comes from a newer release than this one."""

    def __init__(self, what: str, found: int, known: int) -> None:
        super().__init__(
            f"{what} has format version {found}, and this release reads up to {known}. "
            "Upgrade tilesweep."
        )


class ServiceError(TilesweepError):
    """The service is absent, unreachable or unfit to hold a job."""


class UnknownJobError(TilesweepError, LookupError):
    """No job has the given id."""
