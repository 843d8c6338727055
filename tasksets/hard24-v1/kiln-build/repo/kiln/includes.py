"""The include directive: its syntax, its lookup, and the files that it pulls in."""

import posixpath
import re
from typing import NamedTuple

_DIRECTIVE = re.compile(r"@include(\??)[ \t]+(\S+)\s*")


class Directive(NamedTuple):
    name: str
    optional: bool


def directive(line):
    """The directive on this line, or None."""
    match = _DIRECTIVE.fullmatch(line)
    return Directive(match[2], bool(match[1])) if match else None


def locate(files, name, origin, search):
    """The path that `name` means in the file `origin`, or None."""
    for folder in [posixpath.dirname(origin), *search]:
        path = posixpath.normpath(posixpath.join(folder, name))
        if files.stamp(path) is not None:
            return path
    return None


class Scanner:
    """Finds what a source pulls in, without opening sources that it has scanned before."""

    def __init__(self, files, fingerprints, search, table):
        self.files = files
        self.fingerprints = fingerprints
        self.search = search
        self.table = table

    def includes(self, source):
        """Every file that `source` includes, at any depth, in the order first met."""
        key = self.fingerprints.of(source)
        entry = self.table.get(source)
        if entry is None or entry["key"] != key:
            found = []
            self._walk(source, found)
            entry = self.table[source] = {"key": key, "found": found}
        return entry["found"]

    def _walk(self, path, found):
        for line in self.files.read(path).splitlines():
            wanted = directive(line)
            target = wanted and locate(self.files, wanted.name, path, self.search)
            if target and target not in found:
                found.append(target)
                self._walk(target, found)
