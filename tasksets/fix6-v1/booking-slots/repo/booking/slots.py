"""Find the times at which an appointment can start."""

from .spans import Span


def free_starts(periods: list[Span], blocked: list[Span], length: int, step: int, earliest: int) -> list[int]:
    """The starts, from `earliest` on, of appointments that lie in a period and avoid what is blocked."""
    starts = []
    for period in periods:
        for start in range(period.start, period.end - length, step):
            wanted = Span(start, start + length)
            if start >= earliest and not any(wanted.overlaps(span) for span in blocked):
                starts.append(start)
    return starts
