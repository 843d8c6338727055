"""Cuts one page out of a listing."""

from dataclasses import dataclass

from .cursors import AFTER, BEFORE, Cursor


@dataclass(frozen=True)
class Page:
    products: list
    next: Cursor | None
    previous: Cursor | None


def paginate(products, ordering, limit, cursor=None):
    """The first page, or the up to `limit` products next to `cursor`, always in listing order."""
    rows = ordering.arrange(products)
    if cursor is None:
        start, stop = 0, limit
    elif cursor.side == AFTER:
        start = _boundary(rows, ordering, cursor)
        stop = start + limit
    else:
        stop = _boundary(rows, ordering, cursor)
        start = max(0, stop - limit)
    page = rows[start:stop]
    return Page(
        page,
        next=Cursor.at(ordering, AFTER, page[-1]) if page and stop < len(rows) else None,
        previous=Cursor.at(ordering, BEFORE, page[0]) if page and start > 0 else None,
    )


def _boundary(rows, ordering, cursor):
    """The index at which `cursor` divides the rows."""
    # Going by id keeps products with the same price from being served twice.
    for index, product in enumerate(rows):
        if product.id == cursor.id:
            return index + 1 if cursor.side == AFTER else index
    for index, product in enumerate(rows):
        if ordering.compare(product, cursor.value, cursor.id) > 0:
            return index
    return len(rows)
