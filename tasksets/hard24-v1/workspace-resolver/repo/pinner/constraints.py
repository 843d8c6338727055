"""Sets of acceptable versions."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

from .versions import Version


class Bound(NamedTuple):
    version: Version
    inclusive: bool


@dataclass
class Constraint:
    """A range of versions with some left out. With no arguments, it allows everything."""

    lower: Bound | None = None
    upper: Bound | None = None
    excluded: set[Version] = field(default_factory=set)

    def allows(self, version):
        if version in self.excluded:
            return False
        if self.lower and not _precedes(self.lower.version, version, self.lower.inclusive):
            return False
        return not self.upper or _precedes(version, self.upper.version, self.upper.inclusive)

    def __and__(self, other):
        """The versions that both allow."""
        both = replace(self, lower=_higher(self.lower, other.lower), upper=_lower(self.upper, other.upper))
        both.excluded |= other.excluded
        return both

    def __str__(self):
        clauses = []
        if self.lower:
            clauses.append(f"{'>=' if self.lower.inclusive else '>'}{self.lower.version}")
        if self.upper:
            clauses.append(f"{'<=' if self.upper.inclusive else '<'}{self.upper.version}")
        clauses += [f"!={version}" for version in sorted(self.excluded)]
        return ",".join(clauses)


def _precedes(a, b, or_equal):
    return a <= b if or_equal else a < b


def _higher(*bounds):
    return max(filter(None, bounds), key=lambda bound: (bound.version, not bound.inclusive), default=None)


def _lower(*bounds):
    return min(filter(None, bounds), default=None)
