"""Pairings and standings for a Swiss-system tournament."""

from .pairing import NoPairing
from .tournament import Tournament

__all__ = ["NoPairing", "Tournament"]
