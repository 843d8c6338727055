"""The calendar of all rooms."""

from dataclasses import replace
from datetime import datetime, timedelta

from .rules import Rule
from .series import ONCE, Series

HORIZON = timedelta(days=731)
"""How far ahead a new series is checked for conflicts."""


class Conflict(Exception):
    """The room is taken. `meeting` is the one in the way."""

    def __init__(self, meeting):
        super().__init__(f"{meeting.room} is taken by {meeting.name} at {meeting.start}")
        self.meeting = meeting


class Calendar:
    def __init__(self):
        self._series = {}

    def book(self, name, room, start, length, rule=None):
        """Book a room once, or by a rule. Raises Conflict, and books nothing, if it is taken."""
        if length <= timedelta(0):
            raise ValueError("a meeting must have a length")
        series = Series(name, room, start, length, Rule.parse(rule) if rule else ONCE)
        self._admit(series)
        self._series[name] = series

    def cancel(self, name, day):
        """Drop one meeting. Raises LookupError if the series has none on that day."""
        self._series[name] = self._series[name].without(day)

    def split(self, name, day, new_name, room=None, at=None):
        """Make the meetings from `day` on a new series. If none is before it, the old name is freed."""
        head, tail = self._series[name].split(day)
        start = tail.start if at is None else datetime.combine(day, at)
        tail = replace(tail, name=new_name, room=room or tail.room, start=start)
        self._admit(tail, replacing=name)
        self._series[new_name] = tail
        if head:
            self._series[name] = head
        else:
            del self._series[name]

    def names(self):
        return sorted(self._series)

    def agenda(self, start, end, room=None):
        """The meetings that overlap a span, in order, in one room or in all."""
        chosen = [series for series in self._series.values() if room in (None, series.room)]
        return sorted(meeting for series in chosen for meeting in series.between(start, end))

    def _admit(self, series, replacing=None):
        if series.name in self._series:
            raise ValueError(f"there is already a booking called {series.name}")
        for wanted in series.between(series.start, series.start + HORIZON):
            for other in self.agenda(wanted.start, wanted.end, series.room):
                if other.name != replacing:
                    raise Conflict(other)
