"""Changes to a track. Each returns a new one."""

from dataclasses import replace
from fractions import Fraction

from .model import Text


def shift(track, offset):
    """Move all cues by `offset` milliseconds. What falls before zero is cut off."""
    return [
        replace(cue, start=max(0, cue.start + offset), end=cue.end + offset)
        for cue in track
        if cue.end + offset > 0
    ]


def change_rate(track, old, new):
    """Follow a video that was made for `old` frames a second and is played at `new`."""
    factor = Fraction(old) / Fraction(new)
    return [replace(cue, start=round(cue.start * factor), end=round(cue.end * factor)) for cue in track]


def substitute(track, old, new):
    """Replace a phrase wherever it stands within one run of text. Tags are not touched."""

    def changed(node):
        return replace(node, text=node.text.replace(old, new)) if isinstance(node, Text) else node

    return [replace(cue, nodes=tuple(map(changed, cue.nodes))) for cue in track]
