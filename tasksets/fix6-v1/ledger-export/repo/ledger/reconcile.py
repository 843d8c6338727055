"""Compare an export with the books."""

from collections import Counter
from collections.abc import Iterable

from .entries import Entry


def balances(entries: Iterable[Entry]) -> dict[str, int]:
    """The cents on each account. `a:b` also counts towards its parent `a`."""
    totals = Counter()
    for entry in entries:
        parts = entry.account.split(":")
        for depth in range(1, len(parts) + 1):
            totals[":".join(parts[:depth])] += entry.cents
    return dict(sorted(totals.items()))


def missing_from(export: Iterable[Entry], books: Iterable[Entry]) -> list[Entry]:
    """The entries of the books that the export lacks. One booked twice must be exported twice."""
    return list((Counter(books) - Counter(export)).elements())
