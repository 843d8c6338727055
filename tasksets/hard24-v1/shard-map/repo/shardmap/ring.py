"""The circle of claimed slots, which are called points."""

from bisect import bisect_left, insort

from .errors import MapError


class Ring:
    """Points in order, each with the node that holds it."""

    def __init__(self):
        self._points = []
        self._holders = {}

    @property
    def points(self):
        return tuple(self._points)

    def copy(self):
        other = Ring()
        other._points = list(self._points)
        other._holders = dict(self._holders)
        return other

    def insert(self, node, points):
        """Add a node's points."""
        for point in points:
            if point not in self._holders:
                insort(self._points, point)
            # Not first come, first served: the order in which nodes join must not matter.
            self._holders[point] = min(node, self._holders.get(point, node))

    def discard(self, node):
        """Take a node's points away, and leave those of the others."""
        self._holders = {point: holder for point, holder in self._holders.items() if holder != node}
        self._points = sorted(self._holders)

    def owner(self, slot):
        """The node that holds the first point at or after `slot`."""
        if not self._points:
            raise MapError("there are no nodes")
        index = bisect_left(self._points, slot) % len(self._points)
        return self._holders[self._points[index]]
