"""The answers that the planner gives."""

from dataclasses import dataclass

from .clock import show


@dataclass(frozen=True)
class Leg:
    """A ride on one coach. Times are minutes since midnight."""

    trip: str
    route: str
    origin: str
    departure: int
    destination: str
    arrival: int

    @classmethod
    def of(cls, trip, on, off):
        """The ride on `trip` between the calls at two positions."""
        return cls(trip.id, trip.route, trip.stops[on], trip.departures[on], trip.stops[off], trip.arrivals[off])

    def __str__(self):
        return f"{show(self.departure)} {self.origin} -{self.route}-> {self.destination} {show(self.arrival)}"


@dataclass(frozen=True)
class Journey:
    legs: tuple = ()

    @property
    def departure(self):
        return self.legs[0].departure

    @property
    def arrival(self):
        return self.legs[-1].arrival

    @property
    def changes(self):
        return len(self.legs) - 1

    def then(self, leg):
        """This journey with one more leg."""
        return Journey((*self.legs, leg))

    def __str__(self):
        return ", ".join(map(str, self.legs))
