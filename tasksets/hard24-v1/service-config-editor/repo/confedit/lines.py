"""The kinds of line in a file. Each renders to exactly the text that it was read from."""

from dataclasses import dataclass, replace

from . import values


@dataclass(frozen=True)
class Trivia:
    """A blank line or a whole-line comment."""

    text: str
    ending: str

    def render(self):
        return self.text + self.ending


@dataclass(frozen=True)
class Header:
    """A `[section]` line."""

    name: str
    text: str
    ending: str

    def render(self):
        return self.text + self.ending


@dataclass(frozen=True)
class Setting:
    """A `key = value` line, cut into pieces in the order in which they appear."""

    indent: str
    key: str
    before: str
    after: str
    spelling: str
    gap: str
    comment: str
    ending: str

    @property
    def value(self):
        return values.decode(self.spelling)

    def render(self):
        left = self.indent + self.key + self.before
        return left + "=" + self.after + self.spelling + self.gap + self.comment + self.ending

    def with_value(self, value):
        """This line with another value, laid out as the README describes."""
        spelling = values.encode(value, quoted=values.is_quoted(self.spelling))
        if not spelling and not self.comment:
            return replace(self, after="", spelling="", gap="")
        gap = self.gap
        if self.comment and gap.startswith(" ") and "\t" not in gap:
            gap = " " * max(1, len(self.spelling) + len(gap) - len(spelling))
        return replace(self, spelling=spelling, gap=gap)
