"""The buckets of one name with one set of labels."""

from collections import defaultdict

from .periods import HOUR, MINUTE, by_hour, floor
from .summary import Summary


class ResolutionError(LookupError):
    """A window needs minutes that are no longer kept."""


class Series:
    def __init__(self):
        self._minutes = defaultdict(Summary)
        self._hours = {}
        # The hours whose minutes have been dropped.
        self._coarse = set()

    def add(self, value, at):
        hour = floor(at, HOUR)
        if hour not in self._coarse:
            self._minutes[floor(at, MINUTE)].add(value)
        if hour in self._hours:
            self._hours[hour].add(value)

    def roll_up(self, before):
        """Summarise the hours that end by `before`. Returns how many were new."""
        fresh = {}
        for minute, bucket in sorted(self._minutes.items()):
            hour = floor(minute, HOUR)
            if hour in self._hours or hour + HOUR > before:
                continue
            if hour in fresh:
                fresh[hour].merge(bucket)
            else:
                fresh[hour] = bucket.copy()
        self._hours.update(fresh)
        return len(fresh)

    def drop_minutes(self, before):
        """Forget the minutes of the summarised hours that end by `before`."""
        for minute in list(self._minutes):
            hour = floor(minute, HOUR)
            if hour in self._hours and hour + HOUR <= before:
                del self._minutes[minute]
                self._coarse.add(hour)

    def buckets(self, start, end):
        """The fewest buckets that hold exactly the points of a window."""
        for hour, first, stop in by_hour(start, end):
            if stop - first == HOUR and hour in self._hours:
                yield self._hours[hour]
            elif hour in self._coarse:
                raise ResolutionError(f"only the whole of the hour from {hour} is kept")
            else:
                yield from (self._minutes[m] for m in range(first, stop, MINUTE) if m in self._minutes)
