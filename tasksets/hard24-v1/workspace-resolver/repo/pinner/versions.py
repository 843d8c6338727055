"""Dotted version numbers."""

import re
from dataclasses import dataclass, field

_VERSION = re.compile(r"\d+(\.\d+)*")


@dataclass(frozen=True, order=True)
class Version:
    """Compares by number, ignoring trailing zeros, and prints as it was written."""

    key: tuple[int, ...]
    text: str = field(compare=False)

    @classmethod
    def parse(cls, text):
        if not _VERSION.fullmatch(text):
            raise ValueError(f"not a version: {text!r}")
        parts = [int(part) for part in text.split(".")]
        while parts and parts[-1] == 0:
            parts.pop()
        return cls(tuple(parts), text)

    def next_incompatible(self):
        """The upper bound of `~=`: 2 for 1.4, and 1.5 for 1.4.2."""
        parts = [int(part) for part in self.text.split(".")][:-1]
        if not parts:
            raise ValueError("~= needs at least two numbers")
        parts[-1] += 1
        return Version.parse(".".join(map(str, parts)))

    def __str__(self):
        return self.text
