"""Read LEDGER/1 files, and refuse damaged ones."""

from datetime import date
from pathlib import Path

from .entries import Entry, format_amount, parse_amount
from .errors import FormatError
from .records import HEADER, TRAILER, split_record


def loads(text: str) -> list[Entry]:
    """The entries of an export. Raises FormatError if it is malformed or cut short."""
    lines = text.removesuffix("\n").split("\n")
    if lines[0] != HEADER:
        raise FormatError(1, f"expected {HEADER}")
    entries = [_entry(number, line) for number, line in enumerate(lines[1:-1], 2)]
    total = sum(entry.cents for entry in entries)
    if split_record(lines[-1]) != [TRAILER, str(len(entries)), format_amount(total)]:
        raise FormatError(len(lines), "the last line does not match the entries")
    return entries


def load(path: str | Path) -> list[Entry]:
    """The entries of an export on disk."""
    return loads(Path(path).read_bytes().decode("utf-8"))


def _entry(number: int, line: str) -> Entry:
    fields = split_record(line)
    if len(fields) != 4:
        raise FormatError(number, f"expected 4 fields, found {len(fields)}")
    day, account, memo, amount = fields
    try:
        return Entry(date.fromisoformat(day), account, memo, parse_amount(amount))
    except ValueError as error:
        raise FormatError(number, str(error)) from error
