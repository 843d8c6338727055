"""Appends batches to a log."""

from .records import Kind, Record


class Writer:
    """The only writer of a device, carrying on from a recovered log."""

    def __init__(self, device, recovered):
        self._device = device
        self._serial = recovered.serial
        if device.size() > recovered.end:
            device.truncate(recovered.end)

    def commit(self, operations):
        """Write (kind, key, value) operations as one batch, and make it durable."""
        for kind, key, value in operations:
            self._append(kind, key, value)
        self._append(Kind.COMMIT)
        self._device.sync()

    def _append(self, kind, key="", value=b""):
        start = self._device.size()
        try:
            self._device.append(Record(self._serial + 1, kind, key, value).pack())
        except OSError:
            # Half a record in the middle of the log would make it unreadable.
            self._device.truncate(start)
            raise
        self._serial += 1
