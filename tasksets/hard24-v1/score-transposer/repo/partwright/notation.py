"""The text form of a score."""

import re

from .keys import Key
from .pitch import LETTERS, Pitch
from .score import Note, Score

_HEADER = re.compile(r"\s*key=(\S+)\s+time=([1-9]\d*/[1-9]\d*)\s*")
_NOTE = re.compile(r"(?:r|([A-G])(bb|b|##|#|)(\d)):((?:1|2|4|8|16|32)\.?)")
SIGNS = {-2: "bb", -1: "b", 0: "", 1: "#", 2: "##"}
_ALTERS = {sign: alter for alter, sign in SIGNS.items()}


def read(text):
    header, *bars = text.split("|")
    match = _HEADER.fullmatch(header)
    if not match:
        raise ValueError("a score starts with key= and time=")
    notes = tuple(tuple(map(_read_note, bar.split())) for bar in bars if bar.strip())
    return Score(Key.parse(match[1]), match[2], notes)


def write(score):
    bars = [" ".join(map(_write_note, bar)) for bar in score.bars]
    return " | ".join([f"key={score.key} time={score.time}", *bars]) + " |"


def _read_note(token):
    match = _NOTE.fullmatch(token)
    if not match:
        raise ValueError(f"not a note: {token!r}")
    letter, sign, octave, value = match.groups()
    if letter is None:
        return Note(None, value)
    # Harp parts are full of C flats, which lie just below the C of the same number.
    below = letter == "C" and sign == "b"
    return Note(Pitch(LETTERS.index(letter), _ALTERS[sign], int(octave) - below), value)


def _write_note(note):
    if note.pitch is None:
        return f"r:{note.value}"
    name = LETTERS[note.pitch.step] + SIGNS[note.pitch.alter]
    return f"{name}{note.pitch.octave + (name == 'Cb')}:{note.value}"
