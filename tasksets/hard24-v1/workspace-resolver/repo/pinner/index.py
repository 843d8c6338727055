"""The published releases."""

from dataclasses import dataclass

from .requirements import Requirement, normalise, parse
from .versions import Version


@dataclass(eq=False)
class Release:
    name: str
    version: Version
    requires: tuple[Requirement, ...]
    yanked: bool = False


class Index:
    """`revision` goes up with every change."""

    def __init__(self):
        self._releases = {}
        self.revision = 0

    def publish(self, name, version, requires=()):
        release = Release(normalise(name), Version.parse(version), tuple(map(parse, requires)))
        known = self._releases.setdefault(release.name, {})
        if release.version in known:
            raise ValueError(f"{name} {version} is already published")
        known[release.version] = release
        self.revision += 1

    def yank(self, name, version):
        """Keep a release out of new locks."""
        self.release(name, version).yanked = True
        self.revision += 1

    def release(self, name, version):
        return self._releases[normalise(name)][Version.parse(version)]

    def requirements(self, name, version):
        """What a release requires, as text."""
        return [str(requirement) for requirement in self.release(name, version).requires]

    def candidates(self, name, constraint):
        """The releases of a package that a constraint allows, newest first."""
        known = self._releases.get(name, {})
        allowed = [known[version] for version in sorted(known, reverse=True) if constraint.allows(version)]
        return [release for release in allowed if not release.yanked]
