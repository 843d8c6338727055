"""Warehouse stock allocation by lot."""

from .picking import Pick
from .reports import expiring, recall, stock_sheet
from .warehouse import Warehouse

__all__ = ["Pick", "Warehouse", "expiring", "recall", "stock_sheet"]
