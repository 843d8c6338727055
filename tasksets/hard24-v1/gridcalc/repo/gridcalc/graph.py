"""Which formulas use which cells and names. A key is an Address or a name."""

from collections import defaultdict


class Graph:
    def __init__(self):
        self._uses = {}
        self._users = defaultdict(set)

    def replace(self, key, uses):
        """Say what `key` uses now, in place of whatever it used before."""
        for old in self._uses.get(key, ()):
            self._users[old].discard(key)
        self._uses[key] = frozenset(uses)
        for new in uses:
            self._users[new].add(key)

    def downstream(self, key):
        """`key`, and everything that uses it directly or indirectly."""
        seen = {key}
        pending = [key]
        while pending:
            fresh = self._users[pending.pop()] - seen
            seen |= fresh
            pending += fresh
        return seen
