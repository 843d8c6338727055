"""The record of the day's trades."""

from fractions import Fraction
from typing import NamedTuple

from .orders import BUY


class Trade(NamedTuple):
    number: int
    maker: str
    taker: str
    price: int
    quantity: int
    buyer: str
    seller: str


class Tape:
    """Trades in the order in which they happened, numbered from 1."""

    def __init__(self):
        self.trades = []

    def record(self, taker, fill):
        buyer, seller = (taker, fill.maker) if taker.side == BUY else (fill.maker, taker)
        trade = Trade(
            number=len(self.trades) + 1,
            maker=fill.maker.id,
            taker=taker.id,
            price=fill.price,
            quantity=fill.quantity,
            buyer=buyer.account,
            seller=seller.account,
        )
        self.trades.append(trade)
        return trade

    def volume(self):
        return sum(trade.quantity for trade in self.trades)

    def average_price(self):
        """The volume-weighted price, or None before the first trade."""
        if not self.trades:
            return None
        return Fraction(sum(t.price * t.quantity for t in self.trades), self.volume())

    def position(self, account):
        """Lots bought less lots sold."""
        bought = sum(t.quantity for t in self.trades if t.buyer == account)
        sold = sum(t.quantity for t in self.trades if t.seller == account)
        return bought - sold
