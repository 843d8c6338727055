"""What the arbiter does."""

from .ledger import Ledger
from .pairing import pair
from .rounds import Game, Round
from .standings import crosstable, rank


class Tournament:
    """`ratings` maps each player's name to a rating."""

    def __init__(self, ratings):
        if len(ratings) < 2:
            raise ValueError("a tournament needs two players")
        self._ledger = Ledger(ratings)

    @property
    def rounds_played(self):
        return self._ledger.last

    def close_round(self, games, bye=None):
        """Record the next round from (white, black, result) triples."""
        self._ledger.post(self.rounds_played + 1, _round(games, bye))

    def correct(self, number, white, result):
        """Change the result of the game in which `white` had white in a closed round."""
        self._ledger.post(number, self._ledger.rounds[number].corrected(white, result))

    def reopen(self):
        """Take back the last round."""
        self._ledger.drop_last()

    def pairings(self, after=None, absent=()):
        """The pairing for the round that follows round `after`; by default, for the next one."""
        cards = self._ledger.cards(self._number(after))
        return pair([card for name, card in cards.items() if name not in absent])

    def standings(self, after=None):
        number = self._number(after)
        return rank(self._ledger.cards(number), number)

    def crosstable(self, after=None):
        number = self._number(after)
        return crosstable(self._ledger.cards(number), number)

    def projection(self, games, bye=None):
        """The standings, if the next round were to end like this."""
        number = self.rounds_played + 1
        return rank(self._ledger.outcome(number, _round(games, bye)), number)

    def _number(self, after):
        return self.rounds_played if after is None else after


def _round(games, bye):
    return Round(tuple(Game(*game) for game in games), bye)
