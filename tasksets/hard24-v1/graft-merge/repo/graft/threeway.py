"""Three-way merge."""

from typing import NamedTuple

from .lines import join, split, terminated
from .regions import regions


class Merged(NamedTuple):
    """`text` has git's conflict markers at each of the `conflicts`."""

    text: str
    conflicts: int


def merge(base, ours, theirs):
    """Combine the changes that `ours` and `theirs` made to `base`."""
    lines = split(base)
    result = []
    done = conflicts = 0
    for region in regions(lines, split(ours), split(theirs)):
        result += lines[done : region.start]
        original = lines[region.start : region.end]
        if region.theirs in (original, region.ours):
            result += region.ours
        elif region.ours == original:
            result += region.theirs
        else:
            result += _conflict(region)
            conflicts += 1
        done = region.end
    return Merged(join(result + lines[done:]), conflicts)


def _conflict(region):
    return [
        "<<<<<<< ours\n",
        *terminated(region.ours),
        "=======\n",
        *terminated(region.theirs),
        ">>>>>>> theirs\n",
    ]
