"""SubRip."""

import re

from . import markup, timing
from .errors import FormatError
from .model import STYLES, Cue, Text

_TAG = re.compile(r"<(/?[ibu])>")


def read(text):
    """The cues of a file. Their numbers are not kept."""
    cues = []
    for lines in markup.blocks(text):
        if len(lines) < 2 or not lines[0].strip().isdigit():
            raise FormatError(f"expected a cue number and times at {lines[0]!r}")
        start, end, _ = timing.parse_line(lines[1])
        cues.append(Cue(start, end, markup.parse("\n".join(lines[2:]), _TAG)))
    return cues


def _spell(node):
    if isinstance(node, Text):
        return node.text
    if node.name not in STYLES:
        return ""
    return f"</{node.name}>" if node.closing else f"<{node.name}>"


def write(cues):
    """A file with the cues numbered from 1."""
    blocks = []
    for number, cue in enumerate(cues, start=1):
        payload = markup.tidy("".join(map(_spell, cue.nodes)))
        blocks.append(f"{number}\n{timing.format_line(cue, ',')}\n{payload}\n")
    return "\n".join(blocks)
