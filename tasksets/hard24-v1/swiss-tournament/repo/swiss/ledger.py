"""The rounds so far, and everybody's card after each."""

from .cards import Card
from .rounds import ABSENT


class Ledger:
    def __init__(self, ratings):
        self.rounds = {}
        self._cards = {0: {name: Card(name, rating) for name, rating in ratings.items()}}

    @property
    def last(self):
        """The number of the latest round; 0 before the first."""
        return len(self.rounds)

    def cards(self, after):
        """The cards by name, after a round."""
        if after not in self._cards:
            raise LookupError(f"round {after} has not been played")
        return self._cards[after]

    def outcome(self, number, round_):
        """The cards that `round_` gives as round `number`."""
        before = self.cards(number - 1)
        entries = round_.entries()
        if unknown := sorted(entries.keys() - before.keys()):
            raise ValueError(f"not in the tournament: {', '.join(unknown)}")
        return {name: card.extended(number, entries.get(name, ABSENT)) for name, card in before.items()}

    def post(self, number, round_):
        """Record a round."""
        self._cards[number] = self.outcome(number, round_)
        self.rounds[number] = round_

    def drop_last(self):
        if not self.rounds:
            raise LookupError("no round has been played")
        number = self.last
        del self.rounds[number], self._cards[number]
