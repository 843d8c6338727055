"""A text buffer with markers and undo."""

from .buffer import Buffer
from .editor import Editor
from .highlights import Highlights

__all__ = ["Buffer", "Editor", "Highlights"]
