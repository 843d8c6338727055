"""Take and cancel appointments."""

from collections.abc import Iterable

from .clock import format_time, parse_time
from .slots import free_starts
from .spans import Span, merge


class Unavailable(Exception):
    """The appointment cannot start at that time."""


class Diary:
    """The README gives the rules for `shifts`, `step`, `buffer` and `notice`."""

    def __init__(self, shifts: Iterable[str], step: int = 15, buffer: int = 0, notice: int = 0):
        if step <= 0 or buffer < 0 or notice < 0:
            raise ValueError("step must be positive, and buffer and notice not negative")
        self.periods = merge(Span.parse(shift) for shift in shifts)
        self.step = step
        self.buffer = buffer
        self.notice = notice
        self.appointments: list[Span] = []

    def available(self, length: int, now: str | None = None) -> list[str]:
        """Every time at which an appointment of this length could start, earliest first."""
        if length <= 0:
            raise ValueError("length must be positive")
        earliest = 0 if now is None else parse_time(now) + self.notice
        blocked = [span.padded(self.buffer) for span in self.appointments]
        return [format_time(start) for start in free_starts(self.periods, blocked, length, self.step, earliest)]

    def book(self, time: str, length: int, now: str | None = None) -> None:
        """Take an appointment, or raise Unavailable."""
        start = parse_time(time)
        if format_time(start) not in self.available(length, now):
            raise Unavailable(f"no room for {length} minutes at {time}")
        self.appointments.append(Span(start, start + length))

    def cancel(self, time: str) -> None:
        """Drop the appointment that starts at this time, or raise KeyError."""
        for span in self.appointments:
            if span.start == parse_time(time):
                self.appointments.remove(span)
                return
        raise KeyError(time)
