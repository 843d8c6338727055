"""The questions that passengers ask."""

from .board import departures
from .clock import minutes
from .router import search
from .timetable import Timetable

_DAYS_KEPT = 14


class Planner:
    """Answers questions about one feed. Days are dates, and times are HH:MM."""

    def __init__(self, feed):
        self.feed = feed
        self._stops = feed.stops()
        self._timetables = {}

    def plan(self, origin, destination, day, time, max_legs=4):
        """Journeys that leave at `time` or later, the one with fewest legs first."""
        self._check(origin, destination)
        return search(self._timetable(day), origin, destination, minutes(time), max_legs)

    def board(self, stop, day, time, limit=5):
        """The next departures from a stop, soonest first."""
        self._check(stop)
        return departures(self._timetable(day), stop, minutes(time), limit)

    def _check(self, *stops):
        for stop in stops:
            if stop not in self._stops:
                raise KeyError(f"unknown stop {stop}")

    def _timetable(self, day):
        if day not in self._timetables:
            if len(self._timetables) == _DAYS_KEPT:
                del self._timetables[next(iter(self._timetables))]
            self._timetables[day] = Timetable(self.feed, day)
        return self._timetables[day]
