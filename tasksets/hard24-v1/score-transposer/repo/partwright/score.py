"""A melody in bars."""

from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from .keys import Key
from .pitch import Pitch


class Note(NamedTuple):
    """A rest has no pitch. `value` is as written, such as `4` or `8.`."""

    pitch: Pitch | None
    value: str

    @property
    def length(self):
        """In whole notes."""
        plain = Fraction(1, int(self.value.rstrip(".")))
        return plain * Fraction(3, 2) if self.value.endswith(".") else plain


@dataclass(frozen=True)
class Score:
    """`offset` is how many semitones above their sound the notes are written."""

    key: Key
    time: str
    bars: tuple[tuple[Note, ...], ...]
    offset: int = 0

    def __post_init__(self):
        for number, bar in enumerate(self.bars, 1):
            if sum(note.length for note in bar) > Fraction(self.time):
                raise ValueError(f"bar {number} is too long for {self.time}")

    def notes(self):
        return [note for bar in self.bars for note in bar]
