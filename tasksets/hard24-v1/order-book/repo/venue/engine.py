"""The entry point for members' requests."""

from dataclasses import dataclass

from .book import BookSide
from .matching import fillable, sweep
from .orders import BUY, FOK, GTC, SELL, Order, Rejected, opposite
from .tape import Tape, Trade


@dataclass(frozen=True)
class Report:
    """The answer to a new order. `status` is filled, resting, cancelled or killed."""

    status: str
    trades: tuple[Trade, ...] = ()

    @property
    def filled(self):
        return sum(trade.quantity for trade in self.trades)


class Engine:
    def __init__(self):
        self.sides = {BUY: BookSide(BUY), SELL: BookSide(SELL)}
        self.tape = Tape()
        self._used_ids = set()

    def submit(self, order_id, account, side, quantity, price=None, tif=GTC, peak=None):
        """Enter an order. An id can be used once a day."""
        order = Order(order_id, account, side, quantity, price, tif, peak)
        if order_id in self._used_ids:
            raise Rejected(f"the id {order_id} has been used")
        self._used_ids.add(order_id)
        return self._process(order)

    def cancel(self, order_id):
        """Withdraw a resting order, and return its unfilled quantity."""
        order = self._resting(order_id)
        self.sides[order.side].remove(order)
        return order.remaining

    def reduce(self, order_id, remaining):
        """Lower the unfilled quantity of a resting order."""
        order = self._resting(order_id)
        if not 0 < remaining < order.remaining:
            raise Rejected(f"cannot reduce {order.remaining} to {remaining}")
        self.sides[order.side].shrink(order, remaining)

    def open_quantity(self, order_id):
        """The unfilled quantity of an order, shown or not; 0 if it is not resting."""
        order = self._find(order_id)
        return order.remaining if order else 0

    def _process(self, order):
        resting = self.sides[opposite(order.side)]
        if order.tif == FOK and fillable(order, resting) < order.remaining:
            return Report("killed")

        fills, blocked = sweep(order, resting)
        if order.tif == GTC:
            # An order must never come to rest across the spread.
            while order.remaining and not blocked and self._crosses(order):
                more, blocked = sweep(order, resting)
                fills += more
        trades = tuple(self.tape.record(order, fill) for fill in fills)

        if not order.remaining:
            return Report("filled", trades)
        if blocked or order.tif != GTC:
            return Report("cancelled", trades)
        self.sides[order.side].add(order)
        return Report("resting", trades)

    def _crosses(self, order):
        best = self.sides[opposite(order.side)].best()
        return best is not None and order.accepts(best.price)

    def _find(self, order_id):
        return self.sides[BUY].get(order_id) or self.sides[SELL].get(order_id)

    def _resting(self, order_id):
        order = self._find(order_id)
        if order is None:
            raise Rejected(f"{order_id} is not resting")
        return order
