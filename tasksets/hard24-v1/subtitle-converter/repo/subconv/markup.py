"""What the text formats have in common: blocks of lines, and text with tags in it."""

import re

from .model import Tag, Text

_BARE_AMPERSAND = re.compile(r"&(?!#?\w+;)")


def blocks(text):
    """The groups of lines between blank lines, whatever the line endings."""
    groups = [[]]
    for line in re.split(r"\r\n|\r|\n", text.removeprefix("\ufeff")):
        if line.strip(" \t"):
            groups[-1].append(line)
        else:
            groups.append([])
    return [group for group in groups if group]


def parse(payload, tag_pattern):
    """Cut a cue's text into nodes. The one group of `tag_pattern` is a tag's body."""
    nodes = []
    for position, piece in enumerate(tag_pattern.split(payload)):
        if position % 2:
            nodes.append(Tag(piece))
        elif piece:
            nodes.append(Text(piece))
    return tuple(nodes)


def escape(text):
    """Make text safe to put between tags, without ending up with `&amp;amp;`."""
    return _BARE_AMPERSAND.sub("&amp;", text).replace("<", "&lt;").replace("-->", "--&gt;")


def tidy(payload):
    """Drop the empty lines of a cue's text, which would end the cue early."""
    return "\n".join(line for line in payload.split("\n") if line.strip(" \t"))
