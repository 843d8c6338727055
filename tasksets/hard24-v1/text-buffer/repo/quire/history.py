"""The undo and redo stacks. A step is a list of changes, oldest first."""

from .changes import join


class History:
    def __init__(self, limit):
        self.limit = limit
        self.done = []
        self.undone = []
        self._open = False
        self._depth = 0

    @property
    def in_transaction(self):
        return self._depth > 0

    def record(self, change):
        self.undone.clear()
        if self._open and self.in_transaction:
            self.done[-1].append(change)
        elif self._open and change.continues(self.done[-1][-1]):
            self.done[-1][-1] = join(self.done[-1][-1], change)
        else:
            self.done.append([change])
            del self.done[: -self.limit]
        self._open = True

    def seal(self):
        """End the current step, unless a transaction holds it open."""
        if not self.in_transaction:
            self._open = False

    def begin(self):
        self.seal()
        self._depth += 1

    def end(self):
        self._depth -= 1
        self.seal()

    def back(self):
        """The step to undo, or None."""
        return self._shift(self.done, self.undone)

    def forward(self):
        """The step to redo, or None."""
        return self._shift(self.undone, self.done)

    def _shift(self, source, target):
        if self.in_transaction:
            raise RuntimeError("cannot undo or redo inside a transaction")
        self.seal()
        if not source:
            return None
        target.append(source.pop())
        return target[-1]
