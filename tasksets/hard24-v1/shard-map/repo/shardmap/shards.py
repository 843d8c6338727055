"""A version of the map: the nodes, their weights, and the ring that follows from them."""

import copy
import re

from .errors import MapError
from .hashing import claims, key_slot
from .ring import Ring

MAX_WEIGHT = 16
_NAME = re.compile(r"[a-z][a-z0-9-]*")


def _check(name, weight):
    if not _NAME.fullmatch(name):
        raise MapError(f"bad node name {name!r}")
    if type(weight) is not int or not 1 <= weight <= MAX_WEIGHT:
        raise MapError(f"the weight of {name} must be from 1 to {MAX_WEIGHT}")


class ShardMap:
    """Maps never change: requests in flight go on using the version that they started with."""

    def __init__(self, weights, version=1):
        if not weights:
            raise MapError("a map needs a node")
        self.version = version
        self._weights = {}
        self.ring = Ring()
        for name, weight in weights.items():
            self._join(name, weight)

    @property
    def weights(self):
        """The weight of each node, in order of name."""
        return dict(sorted(self._weights.items()))

    def owner(self, slot):
        """The node that a slot belongs to."""
        return self.ring.owner(slot)

    def locate(self, key):
        """The node that a key belongs to."""
        return self.owner(key_slot(key))

    def with_node(self, name, weight=1):
        """The next version, with one more node."""
        if name in self._weights:
            raise MapError(f"{name} is already in the map")
        successor = self._successor()
        successor._join(name, weight)
        return successor

    def without_node(self, name):
        """The next version, with one node fewer."""
        successor = self._successor()
        successor._leave(name)
        if not successor._weights:
            raise MapError("the last node cannot be removed")
        return successor

    def with_weight(self, name, weight):
        """The next version, in which a node has another weight."""
        successor = self._successor()
        successor._leave(name)
        successor._join(name, weight)
        return successor

    def _successor(self):
        successor = copy.copy(self)
        successor.version += 1
        successor._weights = dict(self._weights)
        successor.ring = self.ring.copy()
        return successor

    def _join(self, name, weight):
        _check(name, weight)
        self._weights[name] = weight
        self.ring.insert(name, claims(name, weight))

    def _leave(self, name):
        if name not in self._weights:
            raise MapError(f"{name} is not in the map")
        del self._weights[name]
        self.ring.discard(name)
