"""Room that a run keeps on its disk, so that the attempts in flight are saved when the disk fills."""

import errno
import os
import threading
from collections.abc import Callable
from pathlib import Path

from harness.errors import InputError

_SLICE_BYTES = 1 << 18


class Reserve:
    """It is given up a slice at a time: whatever filled the disk may take all that is left free."""

    def __init__(self, folder: Path) -> None:
        self.touched = False
        """The disk has been full, so no further cell should start."""
        self._file = folder / ".reserve.partial"
        self._slices = 0
        self._lock = threading.Lock()

    def set_aside(self, size: int) -> None:
        block, slices = os.urandom(_SLICE_BYTES), -(-size // _SLICE_BYTES)  # zeros may take no room
        try:
            with self._file.open("wb") as file:
                file.writelines([block] * slices)
        except OSError as error:
            raise InputError(
                f"Cannot set aside {size / 2**20:.1f} MB in {self._file.parent} for the attempts in flight: "
                f"{error.strerror}. Free some room, or use fewer --jobs."
            ) from None
        self._slices = slices

    def cover(self, write: Callable[[], None]) -> None:
        """Call `write` until it finds room, or the reserve is used up."""
        while True:
            tried_with = self._slices
            try:
                return write()
            except OSError as error:
                if error.errno not in (errno.ENOSPC, errno.EDQUOT) or not tried_with:
                    raise
            with self._lock:
                if self._slices == tried_with:  # or another thread has made room since
                    self.touched = True
                    os.truncate(self._file, (tried_with - 1) * _SLICE_BYTES)
                    self._slices -= 1

    def release(self) -> None:
        with self._lock:
            self._file.unlink(missing_ok=True)
            self._slices = 0
