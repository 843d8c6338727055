"""Everything that runs on one date, indexed by stop."""

from datetime import timedelta

from .clock import DAY
from .patterns import group


class Timetable:
    def __init__(self, feed, day):
        overnight = [
            trip.shifted(-DAY)
            for trip in feed.trips_on(day - timedelta(days=1))
            if trip.arrivals[-1] >= DAY
        ]
        self.change_time = feed.change_time
        self.patterns = group(overnight + feed.trips_on(day))
        self._calls = {}
        for number, pattern in enumerate(self.patterns):
            for position, stop in enumerate(pattern.stops[:-1]):
                self._calls.setdefault(stop, []).append((number, position))

    def boardings(self, stop):
        """Where one can board at a stop, as (pattern, position). A loop may call twice."""
        return [(self.patterns[number], position) for number, position in self._calls.get(stop, [])]

    def serving(self, stops):
        """The patterns that can be boarded at any of `stops`, each with its first such position."""
        first = {}
        for stop in stops:
            for number, position in self._calls.get(stop, []):
                first[number] = min(position, first.get(number, position))
        return [(self.patterns[number], first[number]) for number in sorted(first)]
