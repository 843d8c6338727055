"""Line up two sets of changes to the same base."""

from dataclasses import dataclass

from .diff import changes


@dataclass
class Region:
    """A stretch of the base that at least one side changed, and what each side has there."""

    start: int
    end: int
    ours: list
    theirs: list


def regions(base, ours, theirs):
    """The changed regions in order. Changes that overlap or touch are in the same region."""
    sides = (ours, theirs)
    # How much further on each side is than the base, after the regions so far.
    offsets = [0, 0]
    found = []
    for start, end, members in _clusters(base, sides):
        versions = []
        for number, lines in enumerate(sides):
            growth = sum(change.growth for change, side in members if side == number)
            versions.append(lines[start + offsets[number] : end + offsets[number] + growth])
            offsets[number] += growth
        found.append(Region(start, end, *versions))
    return found


def _clusters(base, sides):
    tagged = sorted((change, side) for side, lines in enumerate(sides) for change in changes(base, lines))
    clusters = []
    for change, side in tagged:
        if clusters and change.old_start <= clusters[-1][1]:
            start, end, members = clusters.pop()
            clusters.append((start, max(end, change.old_end), [*members, (change, side)]))
        else:
            clusters.append((change.old_start, change.old_end, [(change, side)]))
    return clusters
