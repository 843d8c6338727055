"""Promise free stock to open orders."""

from .holds import first_units


def allocate(orders, stock, holds):
    """Cover as much of every backorder as possible, earliest due date first."""
    for order in sorted(orders, key=lambda order: order.due):
        for line in order.lines.values():
            usable = [slot for slot in stock.slots(line.sku) if slot.lot.lasts_until(line.good_until)]
            free = [(slot, stock.on_hand(slot) - holds.against(slot)) for slot in usable]
            for slot, quantity in first_units(free, line.open - holds.total(line)):
                holds.add(line, slot, quantity)
