"""What the processes of one worker know of each other, in memory that they share."""

import ctypes
import multiprocessing
import secrets
import socket
from typing import Any

_ACTIVITY_BYTES = 200


class Seat(ctypes.Structure):
    """The place of one solving process. It outlives the process, and only that one writes it."""

    _fields_ = (
        ("on_shift", ctypes.c_bool),
        ("solving", ctypes.c_bool),
        ("shifts", ctypes.c_int64),
        ("boards", ctypes.c_int64),
        ("nodes", ctypes.c_int64),
        ("activity", ctypes.c_char * _ACTIVITY_BYTES),
    )

    def describe(self, activity: str) -> None:
        self.activity = activity.encode("ascii", "replace")[:_ACTIVITY_BYTES]

    def vacate(self) -> None:
        self.on_shift = self.solving = False
        self.describe("")


class _Flags(ctypes.Structure):
    _fields_ = (
        ("ready", ctypes.c_bool),  # Celery has loaded the solver.
        ("leaving", ctypes.c_bool),  # Searches are to stop, and no more are to start.
    )


class Crew:
    def __init__(self, cores: int) -> None:
        self.host = socket.gethostname()
        self.name = f"{self.host}-{secrets.token_hex(3)}"
        self.seats: Any = multiprocessing.RawArray(Seat, cores)
        self.flags: Any = multiprocessing.RawValue(_Flags)

    def total(self, field: str) -> int:
        return sum(getattr(seat, field) for seat in self.seats)

    def activity(self) -> str:
        return next((seat.activity.decode() for seat in self.seats if seat.activity), "")
