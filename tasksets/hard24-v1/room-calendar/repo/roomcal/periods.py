"""The days, weeks, months or years in which a rule applies, numbered from 0."""

from calendar import monthrange
from datetime import date, timedelta

from .rules import DAILY, MONTHLY, WEEKLY


def opening(rule, first, index):
    """The day on which period `index` begins, for a series that starts on `first`."""
    steps = index * rule.interval
    if rule.freq == DAILY:
        return first + timedelta(days=steps)
    if rule.freq == WEEKLY:
        return first + timedelta(weeks=steps, days=-first.weekday())
    if rule.freq == MONTHLY:
        years, month = divmod(first.month - 1 + steps, 12)
        return date(first.year + years, month + 1, 1)
    return date(first.year + steps, 1, 1)


def index_at(rule, first, day):
    """The last period that begins on or before `day`; 0 if there is none."""
    if rule.freq == DAILY:
        steps = (day - first).days
    elif rule.freq == WEEKLY:
        steps = ((day - first).days + first.weekday()) // 7
    elif rule.freq == MONTHLY:
        steps = (day.year - first.year) * 12 + day.month - first.month
    else:
        steps = day.year - first.year
    return max(0, steps // rule.interval)


def dates_in(rule, first, index):
    """The dates that the rule names in a period, in order."""
    start = opening(rule, first, index)
    if rule.freq == DAILY:
        return [start]
    if rule.freq == WEEKLY:
        weekdays = {weekday for _, weekday in rule.weekdays} or {first.weekday()}
        return [start + timedelta(days=weekday) for weekday in sorted(weekdays)]
    month = start.month if rule.freq == MONTHLY else first.month
    return [date(start.year, month, day) for day in _month_days(rule, first, start.year, month)]


def dates_before(rule, first, index):
    """How many dates of the series fall in the periods before `index`."""
    total = index * (len(rule.weekdays) or len(rule.monthdays) or 1)
    if index and rule.freq == WEEKLY:
        # A course can begin in the middle of its first week.
        total -= sum(weekday < first.weekday() for _, weekday in rule.weekdays)
    return total


def _month_days(rule, first, year, month):
    opens_on, length = monthrange(year, month)
    days = set()
    for ordinal, weekday in rule.weekdays:
        matches = range(1 + (weekday - opens_on) % 7, length + 1, 7)
        if abs(ordinal) <= len(matches):
            days.add(matches[ordinal - 1 if ordinal > 0 else ordinal])
    if not rule.weekdays:
        for day in rule.monthdays or (first.day,):
            if abs(day) <= length:
                days.add(day if day > 0 else length + 1 + day)
    return sorted(days)
