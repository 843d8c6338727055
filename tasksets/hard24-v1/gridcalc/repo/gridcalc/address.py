"""Cell addresses and ranges."""

import re
from typing import NamedTuple

CELL = re.compile(r"([A-Za-z]{1,2})([1-9][0-9]*)")


class Address(NamedTuple):
    """Both numbers count from 1."""

    row: int
    column: int

    @classmethod
    def parse(cls, text):
        match = CELL.fullmatch(text)
        if not match:
            raise ValueError(f"not a cell address: {text!r}")
        column = 0
        for letter in match[1].upper():
            column = column * 26 + ord(letter) - ord("A") + 1
        return cls(int(match[2]), column)


def span(corner, opposite):
    """The addresses of a rectangle, row by row. Any two opposite corners will do."""
    top, bottom = sorted((corner.row, opposite.row))
    left, right = sorted((corner.column, opposite.column))
    for row in range(top, bottom + 1):
        for column in range(left, right + 1):
            yield Address(row, column)
