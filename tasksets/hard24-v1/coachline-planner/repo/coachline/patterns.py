"""Group trips, so that a search can treat many of them as one line on the map."""

from bisect import bisect_left
from dataclasses import dataclass


@dataclass
class Pattern:
    """Trips that call at the same stops, in running order."""

    stops: tuple
    trips: list

    def leaving(self, position, time):
        """The trips that leave the call at `position` at `time` or later."""
        first = bisect_left(self.trips, time, key=lambda trip: trip.departures[position])
        return self.trips[first:]


def group(trips):
    """Sort trips into patterns. An express is kept apart from the slower trips that it passes."""
    by_stops = {}
    for trip in sorted(trips, key=lambda trip: (trip.departures, trip.id)):
        candidates = by_stops.setdefault(trip.stops, [])
        for pattern in candidates:
            if pattern.trips[-1].arrivals[-1] <= trip.arrivals[-1]:
                pattern.trips.append(trip)
                break
        else:
            candidates.append(Pattern(trip.stops, [trip]))
    return [pattern for candidates in by_stops.values() for pattern in candidates]
