"""Resting orders, by price and then by time."""

from bisect import insort
from collections import deque

from .orders import BUY


class Level:
    """The queue at one price."""

    def __init__(self, price):
        self.price = price
        self.queue = deque()

    @property
    def shown(self):
        return sum(order.shown for order in self.queue)

    def orders(self):
        """The queue as a list, front first."""
        return list(self.queue)


class BookSide:
    """All the bids, or all the offers."""

    def __init__(self, side):
        self.side = side
        self._prices = []
        self._levels = {}
        self._orders = {}

    def levels(self):
        """The levels that hold an order, best first."""
        prices = reversed(self._prices) if self.side == BUY else self._prices
        return [self._levels[price] for price in prices]

    def best(self):
        """The best level, or None if this side is empty."""
        if not self._prices:
            return None
        return self._levels[self._prices[-1 if self.side == BUY else 0]]

    def get(self, order_id):
        return self._orders.get(order_id)

    def add(self, order):
        """Put an order at the back of the queue for its price."""
        if order.price not in self._levels:
            self._levels[order.price] = Level(order.price)
            insort(self._prices, order.price)
        order.show_slice()
        self._levels[order.price].queue.append(order)
        self._orders[order.id] = order

    def remove(self, order):
        level = self._levels[order.price]
        level.queue.remove(order)
        del self._orders[order.id]
        if not level.queue:
            del self._levels[order.price]
            self._prices.remove(order.price)

    def execute(self, order, quantity):
        """Take `quantity` from the shown part of a resting order."""
        order.shown -= quantity
        order.remaining -= quantity
        if not order.shown:
            self.remove(order)
            if order.remaining:
                self.add(order)

    def shrink(self, order, remaining):
        """Reduce a resting order in place. What is not shown goes first."""
        order.remaining = remaining
        order.shown = min(order.shown, remaining)
