"""A file as an editable list of lines. Settings are addressed as "section.key"."""

import re
from dataclasses import replace

from . import lexer, values
from .errors import ConfigError
from .lines import Header, Setting, Trivia

_PATH = re.compile(rf"(?:({lexer.NAME})\.)?({lexer.NAME})")


def _split(path):
    match = _PATH.fullmatch(path)
    if not match:
        raise ConfigError(f"not a setting's name: {path!r}")
    return match.groups("")


class Document:
    """Settings above the first section header are addressed by their bare key."""

    def __init__(self, text=""):
        self._lines = lexer.scan(text)

    def dumps(self):
        """The text of the file."""
        return "".join(line.render() for line in self._lines)

    def settings(self):
        """All settings as the gateway sees them, by path."""
        return {
            f"{section}.{line.key}" if section else line.key: line.value
            for _, section, line in self._walk()
            if isinstance(line, Setting)
        }

    def get(self, path, default=None):
        """The value of one setting."""
        found = self._find(*_split(path))
        return self._lines[found[-1]].value if found else default

    def set(self, path, value):
        """Give a setting a value, adding the key and the section if they are missing."""
        section, key = _split(path)
        found = self._find(section, key)
        if not found:
            self._add(section, key, value)
        elif self._lines[found[-1]].value != value:
            self._lines[found[-1]] = self._lines[found[-1]].with_value(value)

    def remove(self, path):
        """Delete every line that sets `path`. Whole-line comments stay."""
        for index in reversed(self._find(*_split(path))):
            del self._lines[index]

    def _walk(self):
        section = ""
        for index, line in enumerate(self._lines):
            if isinstance(line, Header):
                section = line.name
            yield index, section, line

    def _find(self, section, key):
        return [
            index
            for index, name, line in self._walk()
            if name == section and isinstance(line, Setting) and line.key == key
        ]

    def _newline(self):
        return next((line.ending for line in self._lines if line.ending), "\n")

    def _add(self, section, key, value):
        newline, spelling = self._newline(), values.encode(value)
        own = [(i, line) for i, name, line in self._walk() if name == section and not isinstance(line, Trivia)]
        indent = own[-1][1].indent if own and isinstance(own[-1][1], Setting) else ""
        new = [Setting(indent, key, " ", " " if spelling else "", spelling, "", "", newline)]
        if own:
            position = own[-1][0] + 1
        elif section:
            position = len(self._lines)
            new.insert(0, Header(section, f"[{section}]", newline))
            if self._lines and self._lines[-1].render().strip():
                new.insert(0, Trivia("", newline))
        else:
            position = 0
        if position and not self._lines[position - 1].ending:
            self._lines[position - 1] = replace(self._lines[position - 1], ending=newline)
        self._lines[position:position] = new
