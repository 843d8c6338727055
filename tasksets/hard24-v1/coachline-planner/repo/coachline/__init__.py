"""Journey planning and departure boards for regional coaches."""

from .feed import FeedError, parse_feed
from .journey import Journey, Leg
from .planner import Planner

__all__ = ["FeedError", "Journey", "Leg", "Planner", "parse_feed"]
