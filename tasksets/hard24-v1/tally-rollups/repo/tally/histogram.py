"""Counts of values in bins of growing width."""

from bisect import bisect_left
from math import ceil, inf

EDGES = (*(digit * 10**power for power in range(7) for digit in (1, 2, 5)), inf)


class Histogram:
    """A sparse histogram.

    A chart makes thousands of these and writes to few of them, so the counts are copied
    lazily, at the first write.
    """

    __slots__ = ("_counts", "_shared")

    def __init__(self):
        self._counts = {}
        self._shared = False

    def copy(self):
        clone = Histogram()
        clone._counts, clone._shared = self._counts, True
        return clone

    def add(self, value):
        counts = self._writable()
        index = bisect_left(EDGES, value)
        counts[index] = counts.get(index, 0) + 1

    def merge(self, other):
        """Count the values of `other` too."""
        if not self._counts:
            self._counts, self._shared = other._counts, other._shared
            return
        counts = self._writable()
        for index, count in other._counts.items():
            counts[index] = counts.get(index, 0) + count

    def edge(self, q):
        """The upper edge of the bin that holds the quantile `q`; None if there are no values."""
        remaining = ceil(q * sum(self._counts.values()))
        for index in sorted(self._counts):
            remaining -= self._counts[index]
            if remaining <= 0:
                return EDGES[index]
        return None

    def _writable(self):
        if self._shared:
            self._counts, self._shared = dict(self._counts), False
        return self._counts
