"""Stretches of a chromosome."""

import re
from dataclasses import dataclass

_REGION = re.compile(r"(.+):([0-9,]+)-([0-9,]+)")


@dataclass(frozen=True, order=True)
class Interval:
    """Sorts by chromosome, then by position. See "Coordinates" in the README."""

    chrom: str
    start: int
    end: int

    def __post_init__(self):
        if not 0 <= self.start <= self.end:
            raise ValueError(f"bad coordinates {self.start}, {self.end}")

    @classmethod
    def parse(cls, text):
        """Read a region as it is typed into a genome browser."""
        match = _REGION.fullmatch(text.strip())
        if not match:
            raise ValueError(f"not a region: {text!r}")
        first, last = (int(number.replace(",", "")) for number in match.groups()[1:])
        return cls(match.group(1), first - 1, last)

    def __str__(self):
        return f"{self.chrom}:{self.start + 1}-{self.end}"

    @property
    def length(self):
        return self.end - self.start

    def shared(self, other):
        """The number of bases that are in both intervals."""
        if self.chrom != other.chrom:
            return 0
        return max(0, min(self.end, other.end) - max(self.start, other.start))
