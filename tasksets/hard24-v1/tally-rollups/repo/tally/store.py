"""The store."""

from math import isfinite

from .index import Index
from .periods import HOUR, MINUTE, check_window
from .summary import Summary


class Store:
    """`keep_minutes` is how long, in seconds, minute buckets outlive their hour."""

    def __init__(self, keep_minutes=48 * HOUR):
        self.keep_minutes = keep_minutes
        self._index = Index()

    def record(self, name, value, at, **labels):
        if not isfinite(value) or value < 0:
            raise ValueError(f"not a measurement: {value}")
        self._index.exactly(name, labels).add(value, at)

    def window(self, name, start, end, **labels):
        """A summary of the points in a window, over all series that have the labels."""
        check_window(start, end)
        result = Summary()
        for series in self._index.matching(name, labels):
            for bucket in series.buckets(start, end):
                result.merge(bucket)
        return result

    def steps(self, name, start, end, step, **labels):
        """A summary for each `step` seconds of a window. The last step may be short."""
        if step <= 0 or step % MINUTE:
            raise ValueError("a step must be a whole number of minutes")
        check_window(start, end)
        return [self.window(name, at, min(at + step, end), **labels) for at in range(start, end, step)]

    def label_values(self, name, label):
        return self._index.values(name, label)

    def roll_up(self, now):
        """Summarise finished hours and drop old minutes. Returns the number of new hour buckets."""
        made = 0
        for series in self._index:
            made += series.roll_up(now)
            series.drop_minutes(now - self.keep_minutes)
        return made
