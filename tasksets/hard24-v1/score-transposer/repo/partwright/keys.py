"""Key signatures."""

import re
from typing import NamedTuple

from .pitch import LETTERS

_FIFTHS = "FCGDAEB"


class Key(NamedTuple):
    """`sharps` is negative for flats."""

    sharps: int
    minor: bool = False

    @classmethod
    def parse(cls, name):
        match = re.fullmatch(r"([A-G])([#b]?)(m?)", name)
        if not match:
            raise ValueError(f"not a key: {name!r}")
        sharps = _FIFTHS.index(match[1]) - 1 + {"#": 7, "b": -7, "": 0}[match[2]] - (3 if match[3] else 0)
        if abs(sharps) > 7:
            raise ValueError(f"{name} has no key signature")
        return cls(sharps, bool(match[3]))

    def alter(self, step):
        """What the signature does to a letter."""
        return (self.sharps - _FIFTHS.index(LETTERS[step]) + 6) // 7

    def __str__(self):
        alter, index = divmod(self.sharps + (4 if self.minor else 1), 7)
        return _FIFTHS[index] + {1: "#", -1: "b", 0: ""}[alter] + ("m" if self.minor else "")
