"""Stretches of time within a day."""

from collections.abc import Iterable
from dataclasses import dataclass

from .clock import format_time, parse_time


@dataclass(frozen=True, order=True)
class Span:
    """The time from `start` to `end`, in minutes since midnight."""

    start: int
    end: int

    @classmethod
    def parse(cls, text: str) -> "Span":
        """Read `09:00-12:00`."""
        start, end = map(parse_time, text.split("-"))
        if end <= start:
            raise ValueError(f"ends before it starts: {text!r}")
        return cls(start, end)

    def __str__(self) -> str:
        return f"{format_time(self.start)}-{format_time(self.end)}"

    @property
    def minutes(self) -> int:
        return self.end - self.start

    def overlaps(self, other: "Span") -> bool:
        return self.start <= other.end and other.start <= self.end

    def padded(self, minutes: int) -> "Span":
        """The same span, longer by `minutes` at each end."""
        return Span(self.start - minutes, self.end + minutes)


def merge(spans: Iterable[Span]) -> list[Span]:
    """The fewest spans that cover the same time, earliest first."""
    merged: list[Span] = []
    for span in sorted(spans):
        if merged and merged[-1].overlaps(span):
            last = merged.pop()
            span = Span(last.start, max(last.end, span.end))
        merged.append(span)
    return merged
