"""The router: sends requests to nodes, and moves data when the map changes."""

from .hashing import key_slot
from .planner import plan


class Cluster:
    """`stores` has a mapping for each node, made by `connect(name)`; by default a dict."""

    def __init__(self, shard_map, connect=lambda name: {}):
        self.map = shard_map
        self._connect = connect
        self.stores = {name: connect(name) for name in shard_map.weights}

    def get(self, key, default=None):
        return self._store(key).get(key, default)

    def put(self, key, value):
        self._store(key)[key] = value

    def delete(self, key):
        self._store(key).pop(key, None)

    def add_node(self, name, weight=1):
        """Bring a node in, and return the number of keys that were moved."""
        new = self.map.with_node(name, weight)
        self.stores[name] = self._connect(name)
        return self._migrate(new)

    def remove_node(self, name):
        """Drain a node and let go of it, and return the number of keys that were moved."""
        moved = self._migrate(self.map.without_node(name))
        del self.stores[name]
        return moved

    def set_weight(self, name, weight):
        """Change a node's share, and return the number of keys that were moved."""
        return self._migrate(self.map.with_weight(name, weight))

    def audit(self):
        """The keys that are on another node than the one they belong to, sorted."""
        return sorted(
            key for name, store in self.stores.items() for key in store if self.map.locate(key) != name
        )

    def _store(self, key):
        return self.stores[self.map.locate(key)]

    def _migrate(self, new):
        """Copy, switch maps, and only then delete, so that a failure halfway loses nothing."""
        moves = plan(self.map, new)
        copied = []
        for name in sorted({move.source for move in moves}):
            source = self.stores[name]
            outgoing = [move for move in moves if move.source == name]
            for key in list(source):
                slot = key_slot(key)
                for move in outgoing:
                    if move.covers(slot):
                        self.stores[move.target][key] = source[key]
                        copied.append((source, key))
        self.map = new
        for source, key in copied:
            del source[key]
        return len(copied)
