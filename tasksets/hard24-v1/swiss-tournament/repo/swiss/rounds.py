"""Games and rounds, as the arbiter reports them."""

from dataclasses import dataclass, replace
from typing import NamedTuple

WHITE, BLACK = "w", "b"
POINTS = {
    "1-0": (1.0, 0.0),
    "0-1": (0.0, 1.0),
    "1/2": (0.5, 0.5),
    "+-": (1.0, 0.0),
    "-+": (0.0, 1.0),
    "--": (0.0, 0.0),
}
FORFEITS = ("+-", "-+", "--")


class Game(NamedTuple):
    white: str
    black: str
    result: str


class Entry(NamedTuple):
    """One player's round. Only a played game has an opponent and a colour."""

    points: float
    opponent: str | None = None
    colour: str | None = None


ABSENT = Entry(0.0)


@dataclass(frozen=True)
class Round:
    games: tuple[Game, ...]
    bye: str | None = None

    def __post_init__(self):
        for game in self.games:
            if game.result not in POINTS:
                raise ValueError(f"not a result: {game.result!r}")
        if len(set(self.names())) < len(self.names()):
            raise ValueError("a player appears twice in the round")

    def names(self):
        seated = [name for game in self.games for name in (game.white, game.black)]
        return seated + [self.bye] if self.bye else seated

    def entries(self):
        """The round from the side of each player who is in it."""
        entries = {self.bye: Entry(1.0)} if self.bye else {}
        for white, black, result in self.games:
            for_white, for_black = POINTS[result]
            if result in FORFEITS:
                entries[white], entries[black] = Entry(for_white), Entry(for_black)
            else:
                entries[white] = Entry(for_white, black, WHITE)
                entries[black] = Entry(for_black, white, BLACK)
        return entries

    def corrected(self, white, result):
        """This round with another result for the game in which `white` had white."""
        if all(game.white != white for game in self.games):
            raise LookupError(f"{white} did not have white in that round")
        games = [game._replace(result=result) if game.white == white else game for game in self.games]
        return replace(self, games=tuple(games))
