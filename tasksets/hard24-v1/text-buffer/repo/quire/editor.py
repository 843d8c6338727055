"""Editing commands: a cursor, a selection and bookmarks over a buffer."""

from .buffer import Buffer
from .changes import BACKSPACE, DELETE, TYPE
from .highlights import Highlights


class Editor:
    def __init__(self, text=""):
        self.buffer = Buffer(text)
        self.highlights = Highlights(self.buffer)
        self.cursor = 0
        self._anchor = None
        self._bookmarks = {}

    @property
    def text(self):
        return self.buffer.text

    def goto(self, offset):
        self.buffer.check(offset)
        self.buffer.history.seal()
        self.cursor, self._anchor = offset, None

    def select(self, start, end):
        self.buffer.check(start, end)
        self.goto(end)
        self._anchor = start if start < end else None

    def type(self, text):
        """Type at the cursor, over the selection if there is one."""
        start = self.cursor if self._anchor is None else self._anchor
        self._edit(start, self.cursor, text, None if "\n" in text else TYPE)

    def backspace(self):
        if self._anchor is not None:
            self._edit(self._anchor, self.cursor, "")
        elif self.cursor > 0:
            self._edit(self.cursor - 1, self.cursor, "", BACKSPACE)

    def delete(self):
        """Remove the selection, or the character after the cursor."""
        if self._anchor is not None:
            self._edit(self._anchor, self.cursor, "")
        elif self.cursor < len(self.text):
            self._edit(self.cursor, self.cursor + 1, "", DELETE)

    def replace_all(self, old, new):
        """Replace every occurrence in one step, and return how many there were."""
        if not old:
            raise ValueError("nothing to look for")
        count = 0
        with self.buffer.transaction():
            at = self.text.find(old)
            while at >= 0:
                self._edit(at, at + len(old), new)
                count += 1
                at = self.text.find(old, self.cursor)
        return count

    def set_bookmark(self, name):
        """Put a bookmark at the cursor."""
        if name in self._bookmarks:
            self.buffer.move(self._bookmarks[name], self.cursor)
        else:
            self._bookmarks[name] = self.buffer.mark(self.cursor)

    def bookmark(self, name):
        return self._bookmarks[name].offset

    def undo(self):
        """Returns whether there was anything to undo."""
        return self._land(self.buffer.undo())

    def redo(self):
        """Returns whether there was anything to redo."""
        return self._land(self.buffer.redo())

    def _edit(self, start, end, text, run=None):
        self.buffer.replace(start, end, text, run)
        self.cursor, self._anchor = start + len(text), None

    def _land(self, offset):
        if offset is not None:
            self.goto(offset)
        return offset is not None
