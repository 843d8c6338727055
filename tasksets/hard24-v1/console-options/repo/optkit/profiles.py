"""Named sets of option values, as read from the team's settings file."""

from .errors import UsageError


class Profiles:
    """`table` maps a profile's name to its values by option name; `extends` names its parent.

    A profile may mention options of any command. Those that do not apply to a line are ignored.
    """

    def __init__(self, table=None):
        self._table = dict(table or {})

    def names(self):
        return sorted(self._table)

    def lineage(self, name):
        """The names of a profile's ancestors, oldest first, and then its own."""
        names = []
        while name is not None:
            if name in names:
                raise UsageError(f"profile {name!r} extends itself")
            if name not in self._table:
                raise UsageError(f"unknown profile {name!r}")
            names.insert(0, name)
            name = self._table[name].get("extends")
        return names

    def values(self, name, options):
        """What a profile and its ancestors give to `options`, a mapping by name."""
        merged = {}
        for ancestor in self.lineage(name):
            for key, value in self._table[ancestor].items():
                if key in options:
                    merged[key] = options[key].combine(merged[key], value) if key in merged else value
        return merged
