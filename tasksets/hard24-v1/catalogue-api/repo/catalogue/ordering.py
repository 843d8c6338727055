"""The orders in which products can be listed."""

from dataclasses import dataclass

from .collation import fold
from .errors import BadRequest

FIELD_TYPES = {"id": (int,), "name": (str,), "price": (int, type(None)), "rating": (int, float, type(None))}


@dataclass(frozen=True)
class Ordering:
    field: str
    descending: bool

    @classmethod
    def parse(cls, text):
        """Read a `sort` parameter."""
        field = text.removeprefix("-")
        if field not in FIELD_TYPES:
            raise BadRequest("sort", f"cannot sort by {field!r}")
        return cls(field, text.startswith("-"))

    def __str__(self):
        return "-" + self.field if self.descending else self.field

    def value(self, product):
        return getattr(product, self.field)

    def key(self, product):
        value = self.value(product)
        return fold(value) if self.field == "name" else value

    def arrange(self, products):
        """The products in this order."""
        by_id = sorted(products, key=lambda product: product.id)
        known = [product for product in by_id if self.value(product) is not None]
        unknown = [product for product in by_id if self.value(product) is None]
        return sorted(known, key=self.key, reverse=self.descending) + unknown

    def compare(self, product, value, id):
        """Negative if `product` comes before the place (value, id), positive if after, else 0."""
        key = self.key(product)
        if (key is None) != (value is None):
            return 1 if key is None else -1
        ours, theirs = (key, product.id), (value, id)
        if ours == theirs:
            return 0
        return 1 if (ours > theirs) != self.descending else -1
