"""Errors of the store. Those of the disk come through as OSError."""


class StoreError(Exception):
    """Base class of this package's errors."""


class ReadOnly(StoreError):
    """A write to a store that was opened for reading."""


class CorruptLog(StoreError):
    """The log is damaged in a way that a power cut does not explain."""

    def __init__(self, offset, reason):
        super().__init__(f"at byte {offset}: {reason}")
        self.offset = offset
