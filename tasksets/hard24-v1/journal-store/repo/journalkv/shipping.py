"""Serves a log to head office, piece by piece."""

from dataclasses import dataclass

from .errors import StoreError
from .records import Kind, scan


@dataclass(frozen=True)
class Shipment:
    """Raw bytes of whole batches. `offset` is where the next fetch should start."""

    data: bytes
    offset: int
    more: bool


def fetch(device, offset=0, limit=65536):
    """The committed bytes from `offset` on.

    A shipment has at most `limit` bytes, unless its first batch alone is longer than that.
    """
    data = device.read()
    ends = [end for record, end in scan(data) if record.kind is Kind.COMMIT]
    if offset and offset not in ends:
        raise StoreError(f"{offset} is not the end of a commit")
    ahead = [end for end in ends if end > offset]
    if not ahead:
        return Shipment(b"", offset, False)
    stop = max((end for end in ahead if end - offset <= limit), default=ahead[0])
    return Shipment(data[offset:stop], stop, stop < ahead[-1])
