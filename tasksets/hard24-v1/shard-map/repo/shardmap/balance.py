"""How evenly a map spreads the slots, for the capacity dashboard."""

from .hashing import SLOTS


def shares(shard_map):
    """The number of slots that each node owns."""
    counts = dict.fromkeys(shard_map.weights, 0)
    points = shard_map.ring.points
    previous = points[-1] - SLOTS
    for point in points:
        counts[shard_map.owner(point)] += point - previous
        previous = point
    return counts


def skew(shard_map):
    """The load of the busiest node against what its weight entitles it to; 1.0 is perfect."""
    weights = shard_map.weights
    fair = SLOTS / sum(weights.values())
    return max(count / (fair * weights[name]) for name, count in shares(shard_map).items())
