"""Recurrence rules and their text form."""

from dataclasses import dataclass
from datetime import date

DAILY, WEEKLY, MONTHLY, YEARLY = "DAILY", "WEEKLY", "MONTHLY", "YEARLY"
WEEKDAYS = ("MO", "TU", "WE", "TH", "FR", "SA", "SU")


class RuleError(ValueError):
    """A rule that cannot be read, or that contradicts itself."""


@dataclass(frozen=True)
class Rule:
    """`weekdays` holds (ordinal, weekday) pairs. Monday is 0; a weekly rule's ordinals are 0."""

    freq: str
    interval: int = 1
    count: int | None = None
    until: date | None = None
    weekdays: tuple[tuple[int, int], ...] = ()
    monthdays: tuple[int, ...] = ()

    def __post_init__(self):
        if self.freq not in (DAILY, WEEKLY, MONTHLY, YEARLY):
            raise RuleError(f"unknown frequency {self.freq!r}")
        if self.interval < 1 or (self.count is not None and self.count < 1):
            raise RuleError("INTERVAL and COUNT must be positive")
        if self.count and self.until:
            raise RuleError("COUNT and UNTIL exclude each other")
        if self.monthdays and (self.freq != MONTHLY or self.weekdays):
            raise RuleError("BYMONTHDAY needs a monthly rule without BYDAY")
        if not all(1 <= abs(day) <= 31 for day in self.monthdays):
            raise RuleError("BYMONTHDAY is out of range")
        for ordinal, _ in self.weekdays:
            if self.freq != (MONTHLY if ordinal else WEEKLY):
                raise RuleError("BYDAY is plain in a weekly rule and numbered in a monthly one")

    @classmethod
    def parse(cls, text):
        try:
            parts = dict(part.split("=") for part in text.upper().split(";"))
            fields = {_FIELDS[key][0]: _FIELDS[key][1](value) for key, value in parts.items()}
        except (KeyError, ValueError) as error:
            raise RuleError(f"cannot read {text!r}") from error
        if "freq" not in fields:
            raise RuleError("FREQ is missing")
        return cls(**fields)


def _weekdays(text):
    return tuple((int(item[:-2] or 0), WEEKDAYS.index(item[-2:])) for item in text.split(","))


def _numbers(text):
    return tuple(int(item) for item in text.split(","))


_FIELDS = {
    "FREQ": ("freq", str),
    "INTERVAL": ("interval", int),
    "COUNT": ("count", int),
    "UNTIL": ("until", date.fromisoformat),
    "BYDAY": ("weekdays", _weekdays),
    "BYMONTHDAY": ("monthdays", _numbers),
}
