"""The paper that a picker takes round the warehouse."""

from datetime import date
from typing import NamedTuple

from .holds import first_units


class Pick(NamedTuple):
    bin: str
    sku: str
    lot: str
    quantity: int


def pick_list(holds, requested):
    """The picks for some (line, quantity) pairs, in walking order."""
    picks = []
    for line, quantity in requested:
        # Short-dated stock must not be left behind on a part shipment.
        held = sorted(holds.of(line), key=lambda part: part[0].lot.expires or date.max)
        picks += [Pick(slot.bin, line.sku, slot.lot.code, n) for slot, n in first_units(held, quantity)]
    return sorted(picks)


def render(number, picks):
    """A pick list as printed."""
    rows = [f"[ ] {pick.bin:<8}{pick.sku:<16}{pick.lot:<10}{pick.quantity:>5}" for pick in picks]
    return "\n".join([f"Pick list for {number}", *rows, "Picked by: ________"])
