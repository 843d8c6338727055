"""How much of the genome, or of a region, a set of features covers."""

from .intervals import Interval


def merge(features):
    """The covered stretches, sorted. Features that overlap or touch become one."""
    merged = []
    for interval in sorted(feature.interval for feature in features):
        last = merged[-1] if merged else None
        if last and last.chrom == interval.chrom and interval.start <= last.end:
            merged[-1] = Interval(last.chrom, last.start, max(last.end, interval.end))
        else:
            merged.append(interval)
    return merged


def bases(features, within=None):
    """The number of bases under at least one feature; only those in `within`, if that is given."""
    return sum(part.length if within is None else part.shared(within) for part in merge(features))
