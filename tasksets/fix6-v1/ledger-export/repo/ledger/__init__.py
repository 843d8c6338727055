"""Export, load and reconcile ledger entries."""

from .entries import Entry
from .errors import FormatError
from .reader import load, loads
from .reconcile import balances, missing_from
from .writer import dump, dumps

__all__ = ["Entry", "FormatError", "balances", "dump", "dumps", "load", "loads", "missing_from"]
