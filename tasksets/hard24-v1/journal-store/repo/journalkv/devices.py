"""Where the bytes of a log live. A device has read, size, append, truncate and sync."""

import errno
import os
from pathlib import Path


class FileDevice:
    """A log in a file, which is created by the first append."""

    def __init__(self, path):
        self.path = Path(path)

    def read(self):
        return self.path.read_bytes() if self.path.exists() else b""

    def size(self):
        return self.path.stat().st_size if self.path.exists() else 0

    def append(self, data):
        """Add bytes at the end. If this raises, some of them may have been written."""
        with self.path.open("ab") as file:
            file.write(data)

    def truncate(self, size):
        if size < self.size():
            os.truncate(self.path, size)

    def sync(self):
        with self.path.open("ab") as file:
            os.fsync(file.fileno())


class MemoryDevice:
    """A log in memory, for training mode and tests.

    With a `capacity` it fills up as a disk does. `synced` is how many bytes are safe from a power cut.
    """

    def __init__(self, data=b"", capacity=None):
        self._data = bytearray(data)
        self.capacity = capacity
        self.synced = len(data)

    def read(self):
        return bytes(self._data)

    def size(self):
        return len(self._data)

    def append(self, data):
        room = len(data) if self.capacity is None else max(0, self.capacity - len(self._data))
        self._data += data[:room]
        if room < len(data):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    def truncate(self, size):
        del self._data[size:]
        self.synced = min(self.synced, size)

    def sync(self):
        self.synced = len(self._data)
