"""From the keyboard, and to the synthesiser."""

from fractions import Fraction

from .keys import Key
from .pitch import NATURALS, Pitch
from .score import Note, Score


def playback(score):
    """(start, length, MIDI note) for each note as it sounds. Times are in whole notes."""
    events, now = [], Fraction(0)
    for note in score.notes():
        if note.pitch:
            events.append((now, note.length, note.pitch.midi - score.offset))
        now += note.length
    return events


def from_keyboard(key, time, bars):
    """A score from bars of (MIDI note, value) pairs. A rest has None for its note."""
    key = Key.parse(key)
    notes = tuple(tuple(Note(_spell(number, key), value) for number, value in bar) for bar in bars)
    return Score(key, time, notes)


def _spell(number, key):
    if number is None:
        return None
    octave, pitch_class = divmod(number, 12)
    scale = [(step, key.alter(step)) for step in range(7)]
    chromatic = [(step, alter) for alter in (0, -1 if key.sharps < 0 else 1) for step in range(7)]
    step, alter = next((s, a) for s, a in scale + chromatic if (NATURALS[s] + a) % 12 == pitch_class)
    return Pitch(step, alter, octave - 1)
