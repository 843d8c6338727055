"""Cursors, and the tokens that stand for them in URLs."""

import base64
import json
from dataclasses import dataclass

from .errors import BadRequest
from .ordering import FIELD_TYPES

VERSION = 1
AFTER, BEFORE = "after", "before"


@dataclass(frozen=True)
class Cursor:
    sort: str
    side: str
    value: object
    id: int

    @classmethod
    def at(cls, ordering, side, product):
        """A cursor for what lies on one side of `product`."""
        return cls(str(ordering), side, ordering.value(product), product.id)

    def encode(self):
        fields = [VERSION, self.sort, self.side, self.value, self.id]
        text = json.dumps(fields, separators=(",", ":"))
        return base64.urlsafe_b64encode(text.encode()).decode().rstrip("=")

    @classmethod
    def decode(cls, token, ordering):
        """Read a token from a client, and check that it belongs to `ordering`."""
        try:
            text = base64.urlsafe_b64decode(token + "=" * (-len(token) % 4))
            version, sort, side, value, id = json.loads(text)
        except (TypeError, ValueError):
            raise BadRequest("cursor", "not a cursor") from None
        if version != VERSION or side not in (AFTER, BEFORE) or type(id) is not int:
            raise BadRequest("cursor", "not a cursor")
        if sort != str(ordering):
            raise BadRequest("cursor", f"it was made for sort={sort}")
        if type(value) not in FIELD_TYPES[ordering.field]:
            raise BadRequest("cursor", "not a cursor")
        return cls(sort, side, value, id)
