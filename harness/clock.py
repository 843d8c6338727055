"""An attempt's working time: the time on the wall, less every wait that is not the agent's doing."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager


class Cancelled(Exception):
    """The run is being stopped. The attempt is kept for its cost, as a void."""


class Clock:
    def __init__(self, limit: float, cancel: threading.Event | None = None) -> None:
        self.limit = limit
        self._cancel = cancel or threading.Event()
        self._lock = threading.Lock()
        self._started = self._resumed = time.monotonic()
        self._banked = 0.0
        self._pauses = 0

    @property
    def worked(self) -> float:
        with self._lock:
            return self._banked + (0 if self._pauses else time.monotonic() - self._resumed)

    @property
    def left(self) -> float:
        return self.limit - self.worked

    @property
    def waited(self) -> float:
        return max(time.monotonic() - self._started - self.worked, 0)

    @property
    def cancelled(self) -> bool:
        return self._cancel.is_set()

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Stop the clock for a step, which then `charge`s the part of it that was work."""
        with self._lock:
            if not self._pauses:
                self._banked += time.monotonic() - self._resumed
            self._pauses += 1
        try:
            yield
        finally:
            with self._lock:
                self._pauses -= 1
                self._resumed = time.monotonic()

    def charge(self, seconds: float) -> None:
        with self._lock:
            self._banked += seconds

    def sleep(self, seconds: float = 0) -> None:
        """Wait, and raise Cancelled as soon as the run is stopped."""
        if self._cancel.wait(seconds):
            raise Cancelled
