"""Reports for the quality department."""


def recall(warehouse, lot):
    """How much of a lot each customer has been sent."""
    totals = {}
    for sent in warehouse.dispatches:
        if sent.lot == lot:
            totals[sent.customer] = totals.get(sent.customer, 0) + sent.quantity
    return totals


def stock_sheet(warehouse, sku=None):
    """(bin, lot, on hand, held) for every slot with stock, by bin."""
    stock, holds = warehouse.stock, warehouse.holds
    return sorted((s.bin, s.lot.code, stock.on_hand(s), holds.against(s)) for s in stock.slots(sku))


def expiring(warehouse, day):
    """The unpromised quantity of each lot that will not last until `day`."""
    totals = {}
    for slot in warehouse.stock.slots():
        free = warehouse.stock.on_hand(slot) - warehouse.holds.against(slot)
        if free and not slot.lot.lasts_until(day):
            totals[slot.lot.code] = totals.get(slot.lot.code, 0) + free
    return totals
