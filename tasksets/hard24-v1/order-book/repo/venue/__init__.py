"""A price-time matching engine for one instrument."""

from .engine import Engine, Report
from .marketdata import depth, spread
from .orders import Rejected
from .tape import Trade

__all__ = ["Engine", "Rejected", "Report", "Trade", "depth", "spread"]
