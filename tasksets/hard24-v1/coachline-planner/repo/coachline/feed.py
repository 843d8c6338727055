"""Read the operators' feed. The README describes the format."""

from datetime import date
from itertools import pairwise

from .clock import minutes
from .model import Feed, Service, Trip


class FeedError(ValueError):
    """A line of the feed is malformed."""


def parse_feed(text):
    feed = Feed()
    for number, line in enumerate(text.splitlines(), 1):
        words = line.partition("#")[0].split()
        try:
            if words:
                _record(feed, words)
        except ValueError as error:
            raise FeedError(f"line {number}: {error}") from None
    return feed


def _record(feed, words):
    match words:
        case ["service", name, days, first, last]:
            if len(days) != 7 or days.strip("01"):
                raise ValueError("the days must be seven ones and zeros")
            weekdays = tuple(digit == "1" for digit in days)
            feed.services[name] = Service(weekdays, date.fromisoformat(first), date.fromisoformat(last))
        case ["except", name, day]:
            _service(feed, name).exceptions.add(date.fromisoformat(day))
        case ["change", stop, length]:
            feed.changes[stop] = int(length)
        case ["trip", id, route, service, *calls]:
            _service(feed, service)
            if id in feed.trips:
                raise ValueError(f"a second trip called {id}")
            feed.trips[id] = Trip(id, route, service, *_calls(calls))
        case _:
            raise ValueError(f"cannot read this {words[0]} record")


def _service(feed, name):
    if name not in feed.services:
        raise ValueError(f"unknown service {name}")
    return feed.services[name]


def _calls(words):
    """The stops, arrivals and departures of a trip."""
    if len(words) < 2:
        raise ValueError("a trip needs two calls")
    calls = []
    for word in words:
        stop, _, times = word.partition("@")
        arrival, _, departure = times.partition("-")
        calls.append((stop, minutes(arrival), minutes(departure or arrival)))
    times = [time for call in calls for time in call[1:]]
    if any(later < earlier for earlier, later in pairwise(times)):
        raise ValueError("the times go backwards")
    return zip(*calls)
