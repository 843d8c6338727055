"""One room's appointments for one day."""

from .diary import Diary, Unavailable
from .report import day_sheet, utilisation

__all__ = ["Diary", "Unavailable", "day_sheet", "utilisation"]
