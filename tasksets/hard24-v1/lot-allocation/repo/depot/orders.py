"""Customers' orders."""

from dataclasses import dataclass, field
from datetime import date, timedelta


@dataclass(eq=False)
class Line:
    """`open` is what has still to be shipped, and `good_until` the day that it must last to."""

    sku: str
    open: int
    good_until: date


@dataclass
class Order:
    number: str
    customer: str
    due: date
    lines: dict[str, Line] = field(default_factory=dict)

    @classmethod
    def create(cls, number, customer, quantities, due, shelf_days):
        if not quantities or min(quantities.values()) <= 0:
            raise ValueError("an order needs positive quantities")
        good_until = due + timedelta(days=shelf_days)
        lines = {sku: Line(sku, quantity, good_until) for sku, quantity in quantities.items()}
        return cls(number, customer, due, lines)
