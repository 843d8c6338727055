"""Arithmetic on times, which are whole seconds."""

MINUTE = 60
HOUR = 60 * MINUTE


def floor(time, period):
    """The start of the period that holds `time`."""
    return time - time % period


def check_window(start, end):
    if start % MINUTE or end % MINUTE:
        raise ValueError("a window must start and end on a minute")
    if end < start:
        raise ValueError("a window must not end before it starts")


def by_hour(start, end):
    """Cut a window at each hour. Yields (hour, start, end) for every piece."""
    while start < end:
        hour = floor(start, HOUR)
        stop = min(end, hour + HOUR)
        yield hour, start, stop
        start = stop
