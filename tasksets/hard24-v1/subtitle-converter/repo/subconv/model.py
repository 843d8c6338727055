"""Subtitles apart from any file format. A track is a list of cues."""

from dataclasses import dataclass

STYLES = ("i", "b", "u")


@dataclass(frozen=True)
class Text:
    """A run of characters, which may include line breaks."""

    text: str


@dataclass(frozen=True)
class Tag:
    """What stands between `<` and `>`, such as `i`, `/i` or `v Narrator`."""

    body: str

    @property
    def closing(self):
        return self.body.startswith("/")

    @property
    def name(self):
        """The kind of tag, without classes or annotation."""
        words = self.body.removeprefix("/").replace(".", " ").split()
        return words[0] if words else ""


@dataclass(frozen=True)
class Cue:
    """One subtitle. Times are in milliseconds, and `nodes` is a tuple of Text and Tag."""

    start: int
    end: int
    nodes: tuple
    identifier: str = ""
    settings: str = ""

    @property
    def duration(self):
        return self.end - self.start

    @property
    def plain(self):
        """What the viewer reads."""
        return "".join(node.text for node in self.nodes if isinstance(node, Text))
