"""The store that applications use. Keys are text and values are bytes."""

from contextlib import contextmanager

from .errors import ReadOnly
from .records import MAX_KEY, Kind
from .recovery import recover
from .writer import Writer


def _checked(key):
    if not isinstance(key, str):
        raise TypeError("a key must be text")
    if not 0 < len(key.encode()) <= MAX_KEY:
        raise ValueError(f"a key must have 1 to {MAX_KEY} bytes")
    return key


class Batch:
    """Changes that take effect together, in the order in which they were made."""

    def __init__(self):
        self.operations = []

    def put(self, key, value):
        if not isinstance(value, bytes):
            raise TypeError("a value must be bytes")
        self.operations.append((Kind.PUT, _checked(key), value))

    def delete(self, key):
        """Remove a key, if it is there."""
        self.operations.append((Kind.DELETE, _checked(key), b""))


class Store:
    """Opening a store replays its log. Only one store at a time may write to a device."""

    def __init__(self, device, readonly=False):
        recovered = recover(device.read())
        self._data = {}
        for operations in recovered.batches:
            self._apply(operations)
        self._writer = None if readonly else Writer(device, recovered)

    def __len__(self):
        return len(self._data)

    def __contains__(self, key):
        return key in self._data

    def get(self, key, default=None):
        return self._data.get(key, default)

    def items(self, prefix=""):
        """The (key, value) pairs whose key starts with `prefix`, sorted by key."""
        return sorted(item for item in self._data.items() if item[0].startswith(prefix))

    def put(self, key, value):
        with self.batch() as batch:
            batch.put(key, value)

    def delete(self, key):
        with self.batch() as batch:
            batch.delete(key)

    @contextmanager
    def batch(self):
        """Collect changes, and commit them if the block ends normally. An empty batch writes nothing."""
        if self._writer is None:
            raise ReadOnly("the store was opened with readonly=True")
        batch = Batch()
        yield batch
        if batch.operations:
            self._writer.commit(batch.operations)
            self._apply(batch.operations)

    def _apply(self, operations):
        for kind, key, value in operations:
            if kind is Kind.PUT:
                self._data[key] = value
            else:
                self._data.pop(key, None)
