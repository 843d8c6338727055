"""The record of one replacement."""

from dataclasses import dataclass

TYPE, BACKSPACE, DELETE = "type", "backspace", "delete"


@dataclass(frozen=True)
class Change:
    """`removed` was replaced by `inserted` at `start`. `run` is the kind of keystroke, if any."""

    start: int
    removed: str
    inserted: str
    displaced: dict
    run: str | None = None

    def continues(self, earlier):
        """Whether this is the next keystroke of the run that `earlier` holds."""
        if self.run is None or self.run != earlier.run:
            return False
        if self.run == TYPE:
            return not self.removed and self.start == earlier.start + len(earlier.inserted)
        if self.run == BACKSPACE:
            return self.start + len(self.removed) == earlier.start
        return self.start == earlier.start


def join(earlier, later):
    """One change with the effect of two keystrokes of a run."""
    if later.run == BACKSPACE:
        removed = later.removed + earlier.removed
    else:
        removed = earlier.removed + later.removed
    return Change(
        start=min(earlier.start, later.start),
        removed=removed,
        inserted=earlier.inserted + later.inserted,
        displaced=earlier.displaced if later.run == TYPE else earlier.displaced | later.displaced,
        run=later.run,
    )
