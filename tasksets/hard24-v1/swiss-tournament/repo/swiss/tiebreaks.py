"""Tie-breaks. Each takes a player's card and all the cards by name."""


def buchholz(card, cards):
    """The points of the opponents played."""
    return sum(cards[entry.opponent].points() for entry in card.played())


def sonneborn_berger(card, cards):
    """The points of the opponents played, each weighted by the result against them."""
    return sum(entry.points * cards[entry.opponent].points() for entry in card.played())
