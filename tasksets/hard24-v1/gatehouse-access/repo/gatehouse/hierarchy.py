"""A directed graph that remembers what lies above each node."""

from collections import defaultdict


class Hierarchy:
    def __init__(self):
        self._parents = defaultdict(list)
        self._children = defaultdict(list)
        self._known = {}

    def link(self, child, parent):
        if parent not in self._parents[child]:
            self._parents[child].append(parent)
            self._children[parent].append(child)
            self._forget(child)

    def unlink(self, child, parent):
        if parent in self._parents[child]:
            self._parents[child].remove(parent)
            self._children[parent].remove(child)
            self._forget(child)

    def children(self, node):
        return list(self._children[node])

    def linked(self):
        """The nodes that have a parent."""
        return [node for node, parents in self._parents.items() if parents]

    def above(self, node):
        """Each node that can be reached from `node`, itself included, with the fewest links to it."""
        return dict(self._collect(node, ()))

    def _collect(self, node, trail):
        if node not in self._known:
            found = {node: 0}
            for parent in self._parents[node]:
                if parent == node or parent in trail:
                    continue
                for ancestor, links in self._collect(parent, (*trail, node)).items():
                    found[ancestor] = min(links + 1, found.get(ancestor, links + 1))
            self._known[node] = found
        return self._known[node]

    def _forget(self, node):
        pending = [node]
        while pending:
            node = pending.pop()
            if self._known.pop(node, None):
                pending += self._children[node]
