"""Parts for transposing instruments."""

from dataclasses import replace
from typing import NamedTuple

from .intervals import Interval
from .transpose import transpose


class Instrument(NamedTuple):
    """`written` is the interval from sound to page. The range is as written, in MIDI notes."""

    written: str
    lowest: int
    highest: int


INSTRUMENTS = {
    "flute": Instrument("P1", 60, 96),
    "piccolo": Instrument("-P8", 62, 96),
    "clarinet": Instrument("M2", 52, 93),
    "clarinet in A": Instrument("m3", 52, 93),
    "horn": Instrument("P5", 42, 84),
    "alto sax": Instrument("M6", 58, 89),
    "tenor sax": Instrument("M9", 58, 89),
}


def part_for(score, instrument):
    """The part with which an instrument sounds like `score`, which is at concert pitch."""
    if score.offset:
        raise ValueError("the score is not at concert pitch")
    written = INSTRUMENTS[instrument].written
    return replace(transpose(score, written), offset=Interval.parse(written).semitones)


def out_of_range(part, instrument):
    """The numbers of the bars with a note that the instrument cannot play."""
    _, lowest, highest = INSTRUMENTS[instrument]
    return [
        number
        for number, bar in enumerate(part.bars, 1)
        if any(note.pitch and not lowest <= note.pitch.midi <= highest for note in bar)
    ]
