"""Which stock is promised to which order line."""


def first_units(parts, quantity):
    """The leading (slot, quantity) pairs that add up to `quantity`, or as near as they come."""
    taken = []
    for slot, available in parts:
        if amount := min(available, quantity):
            taken.append((slot, amount))
            quantity -= amount
    return taken


class Holds:
    def __init__(self):
        self._lines = {}

    def add(self, line, slot, quantity):
        held = self._lines.setdefault(line, {})
        held[slot] = held.get(slot, 0) + quantity

    def remove(self, line, slot, quantity):
        held = self._lines[line]
        held[slot] -= quantity
        if not held[slot]:
            del held[slot]

    def of(self, line):
        """The (slot, quantity) pairs that a line holds."""
        return list(self._lines.get(line, {}).items())

    def total(self, line):
        return sum(self._lines.get(line, {}).values())

    def against(self, slot):
        """How much of a slot is held, by all lines."""
        return sum(held.get(slot, 0) for held in self._lines.values())

    def consume(self, line, quantity):
        """End the hold on units that leave, and return them."""
        return self._drop(line, first_units(self.of(line), quantity))

    def release(self, line, quantity):
        """End the hold on units that are no longer wanted, and return them."""
        return self._drop(line, first_units(reversed(self.of(line)), quantity))

    def _drop(self, line, parts):
        for slot, quantity in parts:
            self.remove(line, slot, quantity)
        return parts
