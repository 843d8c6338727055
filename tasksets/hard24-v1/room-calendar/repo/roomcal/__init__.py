"""Meeting-room bookings with recurring series."""

from .booking import Calendar, Conflict
from .rules import Rule, RuleError
from .series import Meeting
from .views import day_sheet, free_slots

__all__ = ["Calendar", "Conflict", "Meeting", "Rule", "RuleError", "day_sheet", "free_slots"]
