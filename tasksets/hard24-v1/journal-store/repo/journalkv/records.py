"""The records of a log, and their bytes."""

import struct
import zlib
from dataclasses import dataclass
from enum import IntEnum

from .errors import CorruptLog

_CHECKSUM = struct.Struct(">I")
_FIELDS = struct.Struct(">IBHI")
HEADER_SIZE = _CHECKSUM.size + _FIELDS.size
MAX_KEY = 0xFFFF


class Kind(IntEnum):
    PUT = 1
    DELETE = 2
    COMMIT = 3


@dataclass(frozen=True)
class Record:
    serial: int
    kind: Kind
    key: str = ""
    value: bytes = b""

    def pack(self):
        key = self.key.encode()
        body = _FIELDS.pack(self.serial, self.kind, len(key), len(self.value)) + key + self.value
        return _CHECKSUM.pack(zlib.crc32(body)) + body


def scan(data):
    """Yield each intact record of a log, with the offset of its end."""
    offset, serial = 0, 1
    while offset + HEADER_SIZE <= len(data):
        (checksum,) = _CHECKSUM.unpack_from(data, offset)
        number, kind, key_size, value_size = _FIELDS.unpack_from(data, offset + _CHECKSUM.size)
        key_end = offset + HEADER_SIZE + key_size
        end = key_end + value_size
        if end > len(data) or zlib.crc32(data[offset + _CHECKSUM.size : end]) != checksum:
            if end >= len(data):
                return
            raise CorruptLog(offset, "checksum mismatch")
        if number != serial:
            raise CorruptLog(offset, f"expected record {serial}, found {number}")
        if kind not in list(Kind):
            raise CorruptLog(offset, f"unknown kind {kind}")
        key = data[offset + HEADER_SIZE : key_end].decode()
        yield Record(number, Kind(kind), key, data[key_end:end]), end
        offset, serial = end, serial + 1
