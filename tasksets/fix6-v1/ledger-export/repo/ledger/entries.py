"""Entries and their amounts."""

import re
from dataclasses import dataclass
from datetime import date


@dataclass(frozen=True)
class Entry:
    """One movement on an account. Money going out is negative."""

    day: date
    account: str
    memo: str
    cents: int


def format_amount(cents: int) -> str:
    """-450 as `-4.50`."""
    units, rest = divmod(abs(cents), 100)
    return f"{'-' if cents < 0 else ''}{units}.{rest:02}"


def parse_amount(text: str) -> int:
    """The cents in an amount, which must have exactly two decimals."""
    if not re.fullmatch(r"-?[0-9]+\.[0-9]{2}", text):
        raise ValueError(f"not an amount: {text!r}")
    return int(text.replace(".", ""))
