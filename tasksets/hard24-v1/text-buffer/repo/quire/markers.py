"""Positions that follow the text."""

from typing import NamedTuple


class Marker:
    """A place in a buffer. `moves` counts how often it has been moved by hand."""

    def __init__(self, offset, advancing):
        self.offset = offset
        self.advancing = advancing
        self.moves = 0


class Place(NamedTuple):
    """Where a marker was."""

    offset: int
    moves: int


class MarkerSet:
    def __init__(self):
        self._markers = []

    def add(self, offset, advancing):
        marker = Marker(offset, advancing)
        self._markers.append(marker)
        return marker

    def remove(self, marker):
        self._markers.remove(marker)

    def adjust(self, start, removed, inserted):
        """Follow the replacement of `removed` characters at `start` by `inserted` new ones.

        Returns the old places of the markers in or at the edge of the removed span.
        The others only shift, so the opposite replacement brings them back.
        """
        displaced = {}
        for marker in self._markers:
            if marker.offset > start + removed:
                marker.offset += inserted - removed
            elif marker.offset >= start:
                displaced[marker] = Place(marker.offset, marker.moves)
                marker.offset = start + inserted if marker.advancing else start
        return displaced

    def restore(self, places):
        """Put markers back, except those that have been moved by hand meanwhile."""
        for marker, place in places.items():
            if marker.moves == place.moves:
                marker.offset = place.offset
