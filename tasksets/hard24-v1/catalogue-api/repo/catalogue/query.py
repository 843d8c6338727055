"""Checks the query string of a listing request."""

from dataclasses import dataclass

from .cursors import Cursor
from .errors import BadRequest
from .ordering import Ordering

DEFAULT_LIMIT = 20
MAX_LIMIT = 100
_PARAMETERS = ("sort", "limit", "category", "in_stock", "cursor")


@dataclass(frozen=True)
class Query:
    ordering: Ordering
    limit: int
    category: str | None
    in_stock: bool
    cursor: Cursor | None

    @classmethod
    def parse(cls, params):
        """`params` maps names to text, as they come from the URL."""
        for name in params:
            if name not in _PARAMETERS:
                raise BadRequest(name, "unknown parameter")
        ordering = Ordering.parse(params.get("sort", "id"))
        token = params.get("cursor")
        return cls(
            ordering,
            _limit(params.get("limit")),
            params.get("category"),
            _flag("in_stock", params.get("in_stock", "0")),
            Cursor.decode(token, ordering) if token else None,
        )


def _limit(text):
    if text is None:
        return DEFAULT_LIMIT
    if not (text.isascii() and text.isdigit() and 1 <= int(text) <= MAX_LIMIT):
        raise BadRequest("limit", f"must be from 1 to {MAX_LIMIT}")
    return int(text)


def _flag(name, text):
    if text not in ("0", "1"):
        raise BadRequest(name, "must be 0 or 1")
    return text == "1"
