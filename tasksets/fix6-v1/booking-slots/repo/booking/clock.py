"""Times of day, held as minutes since midnight."""

import re

DAY = 24 * 60


def parse_time(text: str) -> int:
    """`09:30` as 570. `24:00` is the end of the day."""
    match = re.fullmatch(r"([0-9]{2}):([0-5][0-9])", text.strip())
    if not match:
        raise ValueError(f"not a time: {text!r}")
    minutes = int(match[1]) * 60 + int(match[2])
    if minutes > DAY:
        raise ValueError(f"past the end of the day: {text!r}")
    return minutes


def format_time(minutes: int) -> str:
    """570 as `09:30`."""
    return f"{minutes // 60:02}:{minutes % 60:02}"
