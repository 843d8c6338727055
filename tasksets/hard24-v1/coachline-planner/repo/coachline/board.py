"""Departure boards."""

from heapq import merge
from itertools import islice

from .clock import show


def departures(timetable, stop, time, limit):
    """The next departures from a stop, as (time, route, final stop)."""
    columns = [
        [(trip.departures[position], trip.route, trip.stops[-1]) for trip in pattern.leaving(position, time)]
        for pattern, position in timetable.boardings(stop)
    ]
    return [(show(leaves), route, final) for leaves, route, final in islice(merge(*columns), limit)]
