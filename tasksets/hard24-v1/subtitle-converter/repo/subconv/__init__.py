"""Subtitle conversion, retiming and checks."""

from . import checks, edit
from .errors import FormatError
from .formats import convert, dumps, loads
from .model import Cue, Tag, Text

__all__ = ["Cue", "FormatError", "Tag", "Text", "checks", "convert", "dumps", "edit", "loads"]
