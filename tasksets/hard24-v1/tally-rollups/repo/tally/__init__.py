"""Measurements, summarised by the minute and by the hour."""

from .alerts import Rule
from .protocol import ingest
from .series import ResolutionError
from .store import Store
from .summary import Summary

__all__ = ["ResolutionError", "Rule", "Store", "Summary", "ingest"]
