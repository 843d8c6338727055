"""The ranking and the crosstable."""

from typing import NamedTuple

from .tiebreaks import buchholz, sonneborn_berger

_MARKS = {1.0: "+", 0.5: "=", 0.0: "-"}


class Row(NamedTuple):
    name: str
    points: float
    buchholz: float
    sonneborn_berger: float
    rating: int


def rank(cards, after):
    """A row for each player, best first."""
    rows = []
    for card in cards.values():
        # A sheet for an earlier round shows the points as they stood then.
        points = card.points(through=after)
        rows.append(Row(card.name, points, buchholz(card, cards), sonneborn_berger(card, cards), card.rating))
    return sorted(rows, key=lambda row: (-row.points, -row.buchholz, -row.sonneborn_berger, -row.rating, row.name))


def crosstable(cards, after):
    """A line for each player: place, name, each round, points.

    `+3w` is a win with white against the player in third place; `+` or `-` alone was not played.
    """
    rows = rank(cards, after)
    places = {row.name: place for place, row in enumerate(rows, 1)}
    lines = []
    for row in rows:
        cells = [_cell(cards[row.name].entries[number], places) for number in range(1, after + 1)]
        lines.append(" ".join([f"{places[row.name]}.", row.name, *cells, f"{row.points:g}"]))
    return lines


def _cell(entry, places):
    mark = _MARKS[entry.points]
    return f"{mark}{places[entry.opponent]}{entry.colour}" if entry.opponent else mark
