"""Alerts on quantiles."""

from dataclasses import dataclass

from .periods import MINUTE, floor


@dataclass(frozen=True)
class Rule:
    """Holds for each value of the label `by` whose recent quantile `q` is more than `above`."""

    name: str
    by: str
    q: float
    above: float
    lookback: int = 5 * MINUTE
    fewest_points: int = 1

    def firing(self, store, now):
        """The label values to page about. The minute in progress is left out."""
        end = floor(now, MINUTE)
        found = []
        for value in store.label_values(self.name, self.by):
            recent = store.window(self.name, end - self.lookback, end, **{self.by: value})
            if recent.count >= max(self.fewest_points, 1) and recent.quantile(self.q) > self.above:
                found.append(value)
        return found
