"""The envelope around a payload: header and checksum."""

import binascii
from dataclasses import dataclass

from .errors import BadFrame, FrameTooLarge

MAGIC = 0xB7
KEY_FLAG = 0x01
MAX_SAMPLES = 255
OVERHEAD = 6


def _checksum(data):
    return binascii.crc_hqx(data, 0xFFFF).to_bytes(2, "big")


@dataclass(frozen=True)
class Frame:
    key: bool
    sequence: int
    count: int
    payload: bytes

    def pack(self, limit):
        """The frame as it goes on the air, in at most `limit` bytes."""
        size = len(self.payload) + OVERHEAD
        if size > limit or self.count > MAX_SAMPLES:
            raise FrameTooLarge(f"{self.count} samples need {size} bytes; the limit is {limit}")
        header = bytes([MAGIC, KEY_FLAG if self.key else 0, self.sequence, self.count])
        return header + self.payload + _checksum(header + self.payload)

    @classmethod
    def unpack(cls, data):
        """Check and split a received frame."""
        if len(data) < OVERHEAD or data[0] != MAGIC:
            raise BadFrame("not a telelink frame")
        if _checksum(data[:-2]) != data[-2:]:
            raise BadFrame("checksum mismatch")
        if data[1] & ~KEY_FLAG:
            raise BadFrame("unknown flags")
        return cls(bool(data[1]), data[2], data[3], bytes(data[4:-2]))
