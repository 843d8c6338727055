"""What the venue publishes about the book."""

from .orders import BUY, SELL


def depth(engine, side, limit=None):
    """(price, shown quantity) for the best `limit` levels of a side, or for all."""
    return [(level.price, level.shown) for level in engine.sides[side].levels()[:limit]]


def spread(engine):
    """The best offer less the best bid, or None if either side is empty."""
    bid, offer = engine.sides[BUY].best(), engine.sides[SELL].best()
    if bid is None or offer is None:
        return None
    return offer.price - bid.price
