"""Consistent hashing for the cache tier."""

from .cluster import Cluster
from .errors import MapError
from .hashing import SLOTS, key_slot
from .planner import Move, plan
from .publish import dumps, loads
from .shards import ShardMap

__all__ = ["SLOTS", "Cluster", "MapError", "Move", "ShardMap", "dumps", "key_slot", "loads", "plan"]
