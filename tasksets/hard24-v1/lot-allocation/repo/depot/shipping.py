"""Book goods out."""

from typing import NamedTuple


class Dispatch(NamedTuple):
    order: str
    customer: str
    sku: str
    lot: str
    bin: str
    quantity: int


def requested(order, holds, quantities):
    """The (line, quantity) pairs of a shipment. With no quantities, all that the order holds."""
    if quantities is None:
        return [(line, holds.total(line)) for line in order.lines.values()]
    pairs = [(order.lines[sku], quantity) for sku, quantity in quantities.items()]
    for line, quantity in pairs:
        if not 0 < quantity <= holds.total(line):
            raise ValueError(f"{order.number} holds {holds.total(line)} of {line.sku}, not {quantity}")
    return pairs


def dispatch(order, pairs, stock, holds):
    """Take a shipment out of stock, and return what went."""
    sent = []
    for line, quantity in pairs:
        for slot, amount in holds.consume(line, quantity):
            stock.take(slot, amount)
            sent.append(Dispatch(order.number, order.customer, line.sku, slot.lot.code, slot.bin, amount))
        line.open -= quantity
    return sent
