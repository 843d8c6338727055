"""Spelt pitches."""

from typing import NamedTuple

LETTERS = "CDEFGAB"
NATURALS = (0, 2, 4, 5, 7, 9, 11)


class Pitch(NamedTuple):
    """`step` indexes LETTERS, and `alter` is the number of sharps, negative for flats."""

    step: int
    alter: int
    octave: int

    @classmethod
    def spell(cls, midi, step):
        """The pitch with a given letter that sounds as a MIDI note."""
        alter = (midi - NATURALS[step] + 6) % 12 - 6
        return cls(step, alter, midi // 12 - 1)

    @property
    def pitch_class(self):
        """The key of the piano within its octave: 0 for C, up to 11."""
        return (NATURALS[self.step] + self.alter) % 12

    @property
    def midi(self):
        return 12 * (self.octave + 1) + self.pitch_class

    @property
    def degree(self):
        """The height on the staff, in lines and spaces above C0."""
        return 7 * self.octave + self.step

    def simplified(self):
        """The same sound with at most a double accidental."""
        pitch = self
        while abs(pitch.alter) > 2:
            step = (pitch.step + (1 if pitch.alter > 0 else -1)) % 7
            alter = (pitch.pitch_class - NATURALS[step] + 6) % 12 - 6
            pitch = pitch._replace(step=step, alter=alter)
        return pitch
