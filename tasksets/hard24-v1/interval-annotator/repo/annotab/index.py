"""Finds features by position."""

from bisect import bisect_left
from itertools import accumulate


class _Chromosome:
    """Features sorted by start. `reach[i]` is the greatest end among the first i + 1 of them."""

    def __init__(self, features):
        self.features = sorted(features, key=lambda feature: (feature.interval, feature.name))
        self.starts = [feature.interval.start for feature in self.features]
        self.reach = list(accumulate((feature.interval.end for feature in self.features), max))

    def within(self, start, end):
        first = bisect_left(self.reach, start)
        stop = bisect_left(self.starts, end)
        return [feature for feature in self.features[first:stop] if feature.interval.end >= start]


class FeatureIndex:
    """A fixed set of features, which may overlap or contain one another."""

    def __init__(self, features):
        groups = {}
        for feature in features:
            groups.setdefault(feature.interval.chrom, []).append(feature)
        self._chromosomes = {chrom: _Chromosome(group) for chrom, group in groups.items()}

    def overlapping(self, interval, margin=0):
        """The features that share a base with `interval`, widened by `margin` on both sides.

        They are sorted by position, and then by name.
        """
        if interval.chrom not in self._chromosomes:
            return []
        return self._chromosomes[interval.chrom].within(interval.start - margin, interval.end + margin)
