"""Summaries for reception."""

from .diary import Diary


def day_sheet(diary: Diary) -> list[str]:
    """Each opening period, with its appointments indented below it."""
    lines = []
    for period in diary.periods:
        lines.append(f"Open {period}")
        lines += [f"  {span}" for span in sorted(diary.appointments) if period.start <= span.start < period.end]
    return lines


def utilisation(diary: Diary) -> float:
    """The fraction of the opening hours that is booked. Buffers do not count."""
    total = sum(period.minutes for period in diary.periods)
    return sum(span.minutes for span in diary.appointments) / total if total else 0.0
