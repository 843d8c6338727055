"""The operations of the warehouse office."""

from . import picking, shipping
from .allocation import allocate
from .holds import Holds
from .orders import Order
from .stock import Lot, Stock


class Warehouse:
    def __init__(self):
        self.stock = Stock()
        self.holds = Holds()
        self.orders = {}
        self.dispatches = []

    def receive(self, sku, lot, bin, quantity, received, expires=None):
        if quantity <= 0:
            raise ValueError("a delivery needs a positive quantity")
        self.stock.put(Lot(lot, sku, received, expires), bin, quantity)
        self._allocate()

    def retest(self, lot, expires):
        """Record the expiry date that the lab has given a lot."""
        self.stock.lots[lot].expires = expires
        self._allocate()

    def order(self, number, customer, quantities, due, shelf_days=0):
        if number in self.orders:
            raise ValueError(f"{number} exists")
        self.orders[number] = Order.create(number, customer, quantities, due, shelf_days)
        self._allocate()

    def reduce(self, number, sku, quantity):
        """Lower what is still to be shipped on a line to `quantity`; 0 cancels it."""
        line = self.orders[number].lines[sku]
        if not 0 <= quantity <= line.open:
            raise ValueError(f"{line.open} of {sku} are open")
        line.open = quantity
        self.holds.release(line, max(0, self.holds.total(line) - quantity))
        self._allocate()

    def backorder(self, number, sku):
        line = self.orders[number].lines[sku]
        return line.open - self.holds.total(line)

    def pick_list(self, number, quantities=None):
        """What to fetch for `ship` with the same arguments. Changes nothing."""
        return picking.pick_list(self.holds, shipping.requested(self.orders[number], self.holds, quantities))

    def ship(self, number, quantities=None):
        """Ship the given quantities by product, or all that the order holds."""
        order = self.orders[number]
        pairs = shipping.requested(order, self.holds, quantities)
        self.dispatches += shipping.dispatch(order, pairs, self.stock, self.holds)

    def _allocate(self):
        allocate(self.orders.values(), self.stock, self.holds)
