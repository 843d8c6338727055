"""Who plays whom in the next round."""

from typing import NamedTuple

from .rounds import BLACK, WHITE


class NoPairing(Exception):
    """The rules leave no way to pair the round."""


class Pairing(NamedTuple):
    boards: list[tuple[str, str]]
    """(white, black), top board first."""
    bye: str | None


def pair(cards):
    ranked = sorted(cards, key=lambda card: (-card.points(), -card.rating, card.name))
    byes = [card for card in reversed(ranked) if not card.had_free_point()] if len(ranked) % 2 else [None]
    for bye in byes:
        boards = _boards([card for card in ranked if card is not bye])
        if boards is not None:
            return Pairing(boards, bye.name if bye else None)
    raise NoPairing("no pairing keeps to the rules")


def _boards(ranked):
    if not ranked:
        return []
    top = ranked[0]
    for other in _preferred_opponents(ranked):
        seats = None if top.has_met(other) else _seats(top, other)
        if seats and (rest := _boards([card for card in ranked[1:] if card is not other])) is not None:
            return [seats, *rest]
    return None


def _preferred_opponents(ranked):
    """For the top player: the lower half of the score group, the upper half upwards, then the rest."""
    size = sum(card.points() == ranked[0].points() for card in ranked)
    half = max(1, size // 2)
    return ranked[half:size] + ranked[1:half][::-1] + ranked[size:]


def _seats(higher, lower):
    """(white, black), or None if either way round gives someone a third game running with one colour."""
    options = [(higher, lower), (lower, higher)]
    if _claim_to_white(lower) > _claim_to_white(higher):
        options.reverse()
    for white, black in options:
        if not white.colours().endswith(WHITE * 2) and not black.colours().endswith(BLACK * 2):
            return white.name, black.name
    return None


def _claim_to_white(card):
    return -card.colour_balance(), card.colours().endswith(BLACK)
