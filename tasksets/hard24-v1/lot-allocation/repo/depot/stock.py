"""Lots, and how much of each is in which bin."""

from dataclasses import dataclass
from datetime import date
from typing import NamedTuple


@dataclass(eq=False)
class Lot:
    code: str
    sku: str
    received: date
    expires: date | None = None

    def lasts_until(self, day):
        return self.expires is None or self.expires >= day


class Slot(NamedTuple):
    """The part of a lot that is in one bin."""

    lot: Lot
    bin: str


def rotation(slot):
    """Sort key: the order in which stock should leave."""
    return slot.lot.expires or date.max, slot.lot.received, slot.lot.code, slot.bin


class Stock:
    def __init__(self):
        self.lots = {}
        self._on_hand = {}

    def put(self, lot, bin, quantity):
        """Add stock. A further delivery of a known lot keeps that lot's dates."""
        known = self.lots.setdefault(lot.code, lot)
        if known.sku != lot.sku:
            raise ValueError(f"lot {lot.code} is {known.sku}")
        slot = Slot(known, bin)
        self._on_hand[slot] = self.on_hand(slot) + quantity

    def take(self, slot, quantity):
        if quantity > self.on_hand(slot):
            raise ValueError(f"there is not that much in {slot.bin}")
        self._on_hand[slot] -= quantity
        if not self._on_hand[slot]:
            del self._on_hand[slot]

    def on_hand(self, slot):
        return self._on_hand.get(slot, 0)

    def slots(self, sku=None):
        """The slots with stock, of one product or all, in rotation order."""
        return sorted((slot for slot in self._on_hand if sku in (None, slot.lot.sku)), key=rotation)
