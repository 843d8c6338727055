"""Works out what a log holds, and where writing resumes."""

from dataclasses import dataclass, field

from .records import Kind, scan


@dataclass
class Recovered:
    """The committed batches, oldest first, and the offset and serial number to carry on from."""

    batches: list = field(default_factory=list)
    end: int = 0
    serial: int = 0


def recover(data):
    """Read a log that may have been cut off at any byte."""
    found = Recovered()
    pending = []
    for record, end in scan(data):
        if record.kind is Kind.COMMIT:
            found.batches.append(pending)
            pending = []
        else:
            pending.append((record.kind, record.key, record.value))
        found.end, found.serial = end, record.serial
    return found
