"""A shortest edit between two lists of lines, by Myers' algorithm."""

from typing import NamedTuple


class Change(NamedTuple):
    """`old[old_start:old_end]` became `new[new_start:new_end]`."""

    old_start: int
    old_end: int
    new_start: int
    new_end: int

    @property
    def growth(self):
        return (self.new_end - self.new_start) - (self.old_end - self.old_start)


def changes(old, new):
    """The changes, in order. At least one unchanged line lies between any two."""
    found = []
    x = y = 0
    for next_x, next_y in [*_matches(old, new), (len(old), len(new))]:
        if (next_x, next_y) != (x, y):
            found.append(Change(x, next_x, y, next_y))
        x, y = next_x + 1, next_y + 1
    return found


def _matches(old, new):
    """The index pairs of a longest common subsequence."""
    # For each diagonal x - y: the furthest x reached, and the matches on the way as a linked list.
    furthest = {1: (0, None)}
    for edits in range(len(old) + len(new) + 1):
        for diagonal in range(-edits, edits + 1, 2):
            left, above = furthest.get(diagonal - 1), furthest.get(diagonal + 1)
            if diagonal == -edits or (diagonal != edits and left[0] < above[0]):
                x, trail = above
            else:
                x, trail = left[0] + 1, left[1]
            y = x - diagonal
            while x < len(old) and y < len(new) and old[x] == new[y]:
                trail = ((x, y), trail)
                x, y = x + 1, y + 1
            if x >= len(old) and y >= len(new):
                return _unwind(trail)
            furthest[diagonal] = x, trail


def _unwind(trail):
    pairs = []
    while trail:
        pair, trail = trail
        pairs.append(pair)
    return pairs[::-1]
