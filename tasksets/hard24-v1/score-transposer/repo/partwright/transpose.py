"""Move a score to another key."""

from dataclasses import replace

from .intervals import Interval


def transpose(score, name):
    """The score moved by a named interval."""
    interval = _playable(Interval.parse(name), score.key)
    key = score.key._replace(sharps=score.key.sharps + interval.fifths)
    bars = tuple(tuple(_move(note, interval) for note in bar) for bar in score.bars)
    return replace(score, key=key, bars=bars)


def _playable(interval, key):
    """An interval of the same size that leads to a key with a signature."""
    while abs(sharps := key.sharps + interval.fifths) > 7:
        interval = interval._replace(steps=interval.steps + (1 if sharps > 0 else -1))
    return interval


def _move(note, interval):
    if note.pitch is None:
        return note
    return note._replace(pitch=interval.above(note.pitch).simplified())
