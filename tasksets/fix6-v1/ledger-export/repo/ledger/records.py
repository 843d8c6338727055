"""One line of a LEDGER/1 file, to and from its fields."""

import re
from collections.abc import Iterable

HEADER = "LEDGER/1"
TRAILER = "END"

_ESCAPES = {"\\": "\\\\", "|": "\\|", "\n": "\\n", "\r": "\\r"}
_SEPARATOR = re.compile(r"(?<!\\)\|")


def join_record(fields: Iterable[str]) -> str:
    """The line that holds these fields, without its line feed."""
    table = str.maketrans(_ESCAPES)
    return "|".join(field.translate(table) for field in fields)


def split_record(line: str) -> list[str]:
    """The fields of a line: the inverse of `join_record`."""
    fields = []
    for field in _SEPARATOR.split(line):
        for plain, escaped in reversed(_ESCAPES.items()):
            field = field.replace(escaped, plain)
        fields.append(field)
    return fields
