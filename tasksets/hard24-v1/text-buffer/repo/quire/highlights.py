"""Labelled spans, such as the spell checker's underlines."""


class Highlights:
    """A span does not grow when text is put in at either edge."""

    def __init__(self, buffer):
        self._buffer = buffer
        self._spans = []

    def add(self, start, end, label):
        self._buffer.check(start, end)
        self._spans.append((self._buffer.mark(start, advancing=True), self._buffer.mark(end), label))

    def clear(self):
        for start, end, _ in self._spans:
            self._buffer.unmark(start)
            self._buffer.unmark(end)
        self._spans.clear()

    def spans(self):
        """(start, end, label) for each span that still covers some text, in order."""
        found = [(start.offset, end.offset, label) for start, end, label in self._spans]
        return sorted(span for span in found if span[0] < span[1])
