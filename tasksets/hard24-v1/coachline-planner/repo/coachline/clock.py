"""Times of day, held as minutes since the midnight that starts the service day."""

import re

DAY = 24 * 60


def minutes(text):
    """Read HH:MM. The hours may be 24 or more."""
    match = re.fullmatch(r"(\d{1,2}):([0-5]\d)", text)
    if not match:
        raise ValueError(f"not a time: {text!r}")
    return int(match[1]) * 60 + int(match[2])


def show(time):
    """Write a time as a passenger's watch would show it."""
    hours, rest = divmod(time % DAY, 60)
    return f"{hours:02}:{rest:02}"
