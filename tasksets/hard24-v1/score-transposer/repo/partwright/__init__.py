"""Transpose melodies and make instrumental parts."""

from .engraving import layout
from .instruments import out_of_range, part_for
from .midi import from_keyboard, playback
from .notation import read, write
from .transpose import transpose

__all__ = ["from_keyboard", "layout", "out_of_range", "part_for", "playback", "read", "transpose", "write"]
