"""A booking: one meeting or a series of them."""

from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from typing import NamedTuple

from . import expand
from .rules import DAILY, Rule

ONCE = Rule(DAILY, count=1)


class Meeting(NamedTuple):
    start: datetime
    end: datetime
    name: str
    room: str


@dataclass(frozen=True)
class Series:
    name: str
    room: str
    start: datetime
    length: timedelta
    rule: Rule = ONCE
    cancelled: frozenset[date] = frozenset()

    def between(self, start, end):
        """The meetings that overlap a span, in order."""
        since = (start - self.length).date()
        for day in expand.dates(self.rule, self.start.date(), since, end.date()):
            begins = datetime.combine(day, self.start.time())
            if day not in self.cancelled and begins < end and begins + self.length > start:
                yield Meeting(begins, begins + self.length, self.name, self.room)

    def without(self, day):
        self._require(day)
        return replace(self, cancelled=self.cancelled | {day})

    def split(self, day):
        """The series before `day` (None if nothing is before it), and the series from `day` on."""
        self._require(day)
        before = expand.position(self.rule, self.start.date(), day)
        rest = replace(self.rule, count=self.rule.count - before) if self.rule.count else self.rule
        tail = replace(self, start=datetime.combine(day, self.start.time()), rule=rest)
        if not before:
            return None, tail
        ended = replace(self.rule, count=None, until=day - timedelta(days=1))
        return replace(self, rule=ended), tail

    def _require(self, day):
        if day not in expand.dates(self.rule, self.start.date(), day, day):
            raise LookupError(f"{self.name} does not meet on {day}")
