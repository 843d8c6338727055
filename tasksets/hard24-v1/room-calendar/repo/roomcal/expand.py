"""Turn a rule into dates."""

from . import periods


def dates(rule, first, since, through):
    """The dates of a series from `since` to `through`, both included.

    Standing meetings run for years, so this starts at the period of `since`.
    """
    if rule.until:
        through = min(through, rule.until)
    index = periods.index_at(rule, first, since)
    used = periods.dates_before(rule, first, index) if rule.count else 0
    while periods.opening(rule, first, index) <= through:
        for day in periods.dates_in(rule, first, index):
            if day < first:
                continue
            used += 1
            if day > through or (rule.count and used > rule.count):
                return
            if day >= since:
                yield day
        index += 1


def position(rule, first, day):
    """How many dates of the series come before `day`."""
    index = periods.index_at(rule, first, day)
    earlier = [other for other in periods.dates_in(rule, first, index) if other < day]
    return periods.dates_before(rule, first, index) + len(earlier)
