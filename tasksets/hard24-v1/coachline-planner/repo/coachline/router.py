"""The search. It goes in rounds: round n finds the earliest arrivals that take n legs."""

from math import inf
from typing import NamedTuple

from .journey import Journey, Leg


class Label(NamedTuple):
    """A way of getting to a stop, and the time from which one can then board there."""

    journey: Journey
    ready: int


def search(timetable, origin, destination, time, max_legs):
    """The best journey for each number of legs that improves on fewer legs."""
    earliest = {origin: time}
    labels = {origin: Label(Journey(), time)}
    found = []
    for _ in range(max_legs):
        improved = {}
        for pattern, start in timetable.serving(labels):
            for journey in _ride(pattern, start, labels):
                stop = journey.legs[-1].destination
                if journey.arrival < min(earliest.get(stop, inf), earliest.get(destination, inf)):
                    earliest[stop] = journey.arrival
                    improved[stop] = Label(journey, journey.arrival + timetable.change_time(stop))
        if destination in improved:
            found.append(improved.pop(destination).journey)
        labels = improved
    return found


def _ride(pattern, start, labels):
    """Go along a pattern on the best trip boarded so far, and yield a journey to each stop."""
    trip = boarded = before = None
    for position in range(start, len(pattern.stops)):
        if trip:
            yield before.then(Leg.of(trip, boarded, position))
        label = labels.get(pattern.stops[position])
        if label and (trip is None or label.ready <= trip.departures[position]):
            catchable = pattern.leaving(position, label.ready)
            if catchable and catchable[0] is not trip:
                trip, boarded, before = catchable[0], position, label.journey
