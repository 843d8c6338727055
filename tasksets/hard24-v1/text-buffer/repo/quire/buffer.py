"""Text, its markers and its history."""

from contextlib import contextmanager

from .changes import Change
from .history import History
from .markers import MarkerSet


class Buffer:
    def __init__(self, text="", undo_limit=200):
        self.text = text
        self.history = History(undo_limit)
        self._markers = MarkerSet()

    def mark(self, offset, advancing=False):
        """A new marker. Its `offset` is kept up to date."""
        self.check(offset)
        self.history.seal()
        return self._markers.add(offset, advancing)

    def move(self, marker, offset):
        self.check(offset)
        self.history.seal()
        marker.offset = offset
        marker.moves += 1

    def unmark(self, marker):
        self._markers.remove(marker)

    def replace(self, start, end, text, run=None):
        """Replace the span from `start` up to `end`."""
        self.check(start, end)
        removed = self.text[start:end]
        if removed or text:
            displaced = self._splice(start, len(removed), text)
            self.history.record(Change(start, removed, text, displaced, run))

    @contextmanager
    def transaction(self):
        """Make the edits in the block one step. Transactions may nest."""
        self.history.begin()
        try:
            yield
        finally:
            self.history.end()

    def undo(self):
        """Take back a step. Returns the end of the restored text, or None if there is no step."""
        step = self.history.back()
        if step is None:
            return None
        for change in reversed(step):
            self._splice(change.start, len(change.inserted), change.removed)
            self._markers.restore(change.displaced)
        return step[0].start + len(step[0].removed)

    def redo(self):
        """Apply an undone step. Returns the end of the new text, or None if there is no step."""
        step = self.history.forward()
        if step is None:
            return None
        for change in step:
            self._splice(change.start, len(change.removed), change.inserted)
        return step[-1].start + len(step[-1].inserted)

    def check(self, *offsets):
        """Raise IndexError unless the offsets are in order and inside the text."""
        bounds = [0, *offsets, len(self.text)]
        if bounds != sorted(bounds):
            raise IndexError(f"{offsets} is not within {len(self.text)} characters")

    def _splice(self, start, length, text):
        self.text = self.text[:start] + text + self.text[start + length :]
        return self._markers.adjust(start, length, len(text))
