"""Intervals, as a number of letters and a number of semitones."""

import re
from typing import NamedTuple

from .pitch import NATURALS, Pitch

_PERFECT = {"d": -1, "P": 0, "A": 1}
_IMPERFECT = {"d": -2, "m": -1, "M": 0, "A": 1}


class Interval(NamedTuple):
    steps: int
    semitones: int

    @classmethod
    def parse(cls, name):
        match = re.fullmatch(r"(-?)([dmMPA])([1-9]\d*)", name)
        if not match:
            raise ValueError(f"not an interval: {name!r}")
        steps = int(match[3]) - 1
        octaves, simple = divmod(steps, 7)
        qualities = _PERFECT if simple in (0, 3, 4) else _IMPERFECT
        if match[2] not in qualities:
            raise ValueError(f"there is no interval {name}")
        sign = -1 if match[1] else 1
        return cls(sign * steps, sign * (12 * octaves + NATURALS[simple] + qualities[match[2]]))

    @property
    def fifths(self):
        """How many sharps this adds to a key signature."""
        return 7 * self.semitones - 12 * self.steps

    def above(self, pitch):
        """The pitch at this interval from another."""
        return Pitch.spell(pitch.midi + self.semitones, (pitch.step + self.steps) % 7)
