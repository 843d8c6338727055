"""What is kept of a group of points."""

from dataclasses import dataclass, field, replace

from .histogram import Histogram


@dataclass(eq=False)
class Summary:
    """Of no points, `low`, `high`, `mean` and every quantile are None."""

    count: int = 0
    total: float = 0
    low: float | None = None
    high: float | None = None
    _histogram: Histogram = field(default_factory=Histogram, repr=False)

    @property
    def mean(self):
        return self.total / self.count if self.count else None

    def quantile(self, q):
        """A value that a share `q` of the points do not exceed."""
        if not 0 <= q <= 1:
            raise ValueError("q must be between 0 and 1")
        return min(self._histogram.edge(q), self.high) if self.count else None

    def add(self, value):
        """Take in one point."""
        self._widen(1, value, value, value)
        self._histogram.add(value)

    def merge(self, other):
        """Take in the points of `other`, which stays as it is."""
        if other.count:
            self._widen(other.count, other.total, other.low, other.high)
            self._histogram.merge(other._histogram)

    def copy(self):
        """An independent summary of the same points."""
        return replace(self, _histogram=self._histogram.copy())

    def _widen(self, count, total, low, high):
        self.low = min(self.low, low) if self.count else low
        self.high = max(self.high, high) if self.count else high
        self.count += count
        self.total += total
