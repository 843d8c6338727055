"""A small key-value store on a write-ahead log."""

from .devices import FileDevice, MemoryDevice
from .errors import CorruptLog, ReadOnly, StoreError
from .store import Batch, Store

__all__ = ["Batch", "CorruptLog", "FileDevice", "MemoryDevice", "ReadOnly", "Store", "StoreError"]
