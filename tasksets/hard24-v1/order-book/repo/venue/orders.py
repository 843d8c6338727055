"""Orders and the checks that they pass on entry."""

from dataclasses import dataclass, field

BUY, SELL = "buy", "sell"
GTC, IOC, FOK = "GTC", "IOC", "FOK"


class Rejected(ValueError):
    """A request that the venue refuses. It has had no effect."""


def opposite(side):
    return SELL if side == BUY else BUY


@dataclass(eq=False)
class Order:
    """An order. `remaining` is all that is unfilled, and `shown` the part of it on display."""

    id: str
    account: str
    side: str
    quantity: int
    price: int | None = None
    tif: str = GTC
    peak: int | None = None
    remaining: int = field(init=False)
    shown: int = field(init=False, default=0)

    def __post_init__(self):
        if self.side not in (BUY, SELL):
            raise Rejected(f"unknown side {self.side!r}")
        if self.tif not in (GTC, IOC, FOK):
            raise Rejected(f"unknown time in force {self.tif!r}")
        if self.quantity <= 0:
            raise Rejected("the quantity must be positive")
        if self.price is None and self.tif == GTC:
            raise Rejected("a market order cannot rest")
        if self.price is not None and self.price <= 0:
            raise Rejected("the price must be positive")
        if self.peak is not None and (self.peak <= 0 or self.tif != GTC):
            raise Rejected("a peak must be positive, and needs a GTC order")
        self.remaining = self.quantity

    def accepts(self, price):
        """Whether `price` is within this order's limit."""
        if self.price is None:
            return True
        return price <= self.price if self.side == BUY else price >= self.price

    def show_slice(self):
        """Put as much on display as the peak allows."""
        self.shown = min(self.remaining, self.peak or self.remaining)
