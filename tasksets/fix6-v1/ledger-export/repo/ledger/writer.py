"""Write LEDGER/1 files."""

from collections.abc import Iterable
from pathlib import Path

from .entries import Entry, format_amount
from .records import HEADER, TRAILER, join_record


def dumps(entries: Iterable[Entry]) -> str:
    """The text of an export, with the entries in the order given."""
    entries = list(entries)
    lines = [HEADER]
    for entry in entries:
        lines.append(join_record([entry.day.isoformat(), entry.account, entry.memo, format_amount(entry.cents)]))
    total = sum(entry.cents for entry in entries)
    lines.append(join_record([TRAILER, str(len(entries)), format_amount(total)]))
    return "\n".join(lines) + "\n"


def dump(entries: Iterable[Entry], path: str | Path) -> None:
    """Write an export, with the same bytes on every platform."""
    Path(path).write_bytes(dumps(entries).encode("utf-8"))
