"""Differences between two files, in terms of what the gateway sees."""

from dataclasses import dataclass

_SECRET_WORDS = ("password", "secret", "token")


@dataclass(frozen=True)
class Change:
    """`old` is None for a setting that was added, and `new` for one that was removed."""

    path: str
    old: str | None
    new: str | None

    def describe(self):
        """One line for the rollout log. Credentials are not shown."""
        if self.new is None:
            return f"{self.path}: removed"
        if any(word in self.path.lower() for word in _SECRET_WORDS):
            return f"{self.path}: changed"
        if self.old is None:
            return f"{self.path}: added as {self.new!r}"
        return f"{self.path}: {self.old!r} -> {self.new!r}"


def compare(old, new):
    """The changes from one Document to another, sorted by path."""
    before, after = old.settings(), new.settings()
    return [
        Change(path, before.get(path), after.get(path))
        for path in sorted(before.keys() | after.keys())
        if before.get(path) != after.get(path)
    ]
