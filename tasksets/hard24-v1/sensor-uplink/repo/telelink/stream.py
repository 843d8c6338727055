"""The running state of a stream. Each end of a link keeps its own."""

from dataclasses import dataclass, field

KEY_INTERVAL = 8


@dataclass
class Baseline:
    """The previous time and readings, which the next sample is relative to."""

    time: int = 0
    counts: dict = field(default_factory=dict)

    def step_to(self, time):
        """Move to `time`, and return the seconds that passed."""
        elapsed, self.time = time - self.time, time
        return elapsed

    def change_to(self, name, counts):
        """Move a channel to `counts`, and return by how much it changed."""
        change = counts - self.counts.get(name, 0)
        self.counts[name] = counts
        return change

    def change_by(self, name, change):
        """Move a channel by `change`, and return its new counts."""
        self.counts[name] = self.counts.get(name, 0) + change
        return self.counts[name]


class Cadence:
    """Numbers the outgoing frames and decides which are key frames."""

    def __init__(self):
        self.sequence = 0
        self.requested = False

    def next(self):
        """The sequence number of the next frame, and whether it is a key frame."""
        sequence = self.sequence
        key = self.requested or sequence % KEY_INTERVAL == 0
        self.sequence = (sequence + 1) % 256
        self.requested = False
        return sequence, key
