"""A player's record."""

from dataclasses import dataclass, field, replace

from .rounds import WHITE, Entry


@dataclass(frozen=True)
class Card:
    """`entries` is by round number."""

    name: str
    rating: int
    entries: dict[int, Entry] = field(default_factory=dict)

    def extended(self, number, entry):
        """This card with a round filled in."""
        card = replace(self)
        card.entries[number] = entry
        return card

    def points(self, through=None):
        return sum(entry.points for number, entry in self.entries.items() if through is None or number <= through)

    def played(self):
        """The games that were played over the board, in order."""
        return [entry for _, entry in sorted(self.entries.items()) if entry.opponent]

    def has_met(self, other):
        return any(entry.opponent == other.name for entry in self.played())

    def had_free_point(self):
        return any(entry.points and not entry.opponent for entry in self.entries.values())

    def colours(self):
        return "".join(entry.colour for entry in self.played())

    def colour_balance(self):
        """Games with white less games with black."""
        return sum(1 if colour == WHITE else -1 for colour in self.colours())
