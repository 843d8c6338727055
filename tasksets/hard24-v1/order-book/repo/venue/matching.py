"""Match an incoming order against the other side of the book."""

from typing import NamedTuple

from .orders import Order


class Fill(NamedTuple):
    maker: Order
    price: int
    quantity: int


class Sweep(NamedTuple):
    fills: list[Fill]
    blocked: bool
    """Whether self-trade prevention stopped the order."""


def reachable(taker, resting):
    """The levels of `resting` that are within the taker's limit, best first."""
    return [level for level in resting.levels() if taker.accepts(level.price)]


def sweep(taker, resting):
    """Trade `taker` against `resting` for as long as the rules allow."""
    fills = []
    for level in reachable(taker, resting):
        for maker in level.orders():
            if maker.account == taker.account:
                return Sweep(fills, blocked=True)
            quantity = min(taker.remaining, maker.shown)
            resting.execute(maker, quantity)
            taker.remaining -= quantity
            fills.append(Fill(maker, level.price, quantity))
            if not taker.remaining:
                return Sweep(fills, blocked=False)
    return Sweep(fills, blocked=False)


def fillable(taker, resting):
    """How much of `taker` a sweep would fill. Changes nothing."""
    total = 0
    for level in reachable(taker, resting):
        for maker in level.orders():
            if maker.account == taker.account:
                return min(total, taker.remaining)
            total += maker.shown
    return min(total, taker.remaining)
