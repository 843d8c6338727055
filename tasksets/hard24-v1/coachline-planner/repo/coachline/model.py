"""The contents of a feed."""

from dataclasses import dataclass, field, replace
from datetime import date

DEFAULT_CHANGE = 2


@dataclass
class Service:
    """The days on which a group of trips runs."""

    weekdays: tuple
    first: date
    last: date
    exceptions: set = field(default_factory=set)

    def runs_on(self, day):
        if day in self.exceptions or not self.first <= day <= self.last:
            return False
        return self.weekdays[day.weekday()]


@dataclass(frozen=True)
class Trip:
    """One run of one coach. The three tuples have an item for each call."""

    id: str
    route: str
    service: str
    stops: tuple
    arrivals: tuple
    departures: tuple

    def shifted(self, offset):
        """The same trip, `offset` minutes later."""
        return replace(
            self,
            arrivals=tuple(time + offset for time in self.arrivals),
            departures=tuple(time + offset for time in self.departures),
        )


@dataclass
class Feed:
    services: dict = field(default_factory=dict)
    trips: dict = field(default_factory=dict)
    changes: dict = field(default_factory=dict)

    def change_time(self, stop):
        """The minutes needed between leaving one coach and the departure of the next."""
        return self.changes.get(stop, DEFAULT_CHANGE)

    def stops(self):
        return {stop for trip in self.trips.values() for stop in trip.stops}

    def trips_on(self, day):
        """The trips that set out on a day."""
        return [trip for trip in self.trips.values() if self.services[trip.service].runs_on(day)]
