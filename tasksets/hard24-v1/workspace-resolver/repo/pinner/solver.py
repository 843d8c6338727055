"""A backtracking search for a consistent set of releases."""

from .requirements import parse


class Unsatisfiable(Exception):
    """No choice of versions meets the requirements."""


class Solver:
    def __init__(self, index):
        self._index = index
        self._revision = index.revision
        self._uninstallable = set()

    def solve(self, requirements):
        """Map each package that the requirements need to a version, in order of name."""
        if self._revision != self._index.revision:
            # A new release may be just what an uninstallable one was waiting for.
            self._revision = self._index.revision
            self._uninstallable.clear()
        wanted = self._combine({}, map(parse, requirements), {})
        chosen = None if wanted is None else self._search(wanted, {})
        if chosen is None:
            raise Unsatisfiable(f"{', '.join(requirements)} cannot be satisfied")
        return {name: str(chosen[name].version) for name in sorted(chosen)}

    def _search(self, wanted, chosen):
        """Extend `chosen` to every wanted package, or return None."""
        name = next((name for name in wanted if name not in chosen), None)
        if name is None:
            return chosen
        for release in self._index.candidates(name, wanted[name]):
            if release in self._uninstallable:
                continue
            trial = {**chosen, name: release}
            narrowed = self._combine(wanted, release.requires, trial, release)
            if narrowed is not None and (found := self._search(narrowed, trial)) is not None:
                return found
        return None

    def _combine(self, wanted, requirements, chosen, source=None):
        """`wanted` with more requirements, or None if they cannot be met."""
        combined = dict(wanted)
        for name, constraint in requirements:
            if name in combined:
                constraint = combined[name] & constraint
            if name in chosen and not constraint.allows(chosen[name].version):
                return None
            if not self._index.candidates(name, constraint):
                if source:
                    self._uninstallable.add(source)
                return None
            combined[name] = constraint
        return combined
