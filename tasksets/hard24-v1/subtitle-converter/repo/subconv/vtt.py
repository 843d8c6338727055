"""WebVTT. Notes, style sheets and regions are skipped."""

import re

from . import markup, timing
from .errors import FormatError
from .model import Cue, Text

_SIGNATURE = re.compile(r"WEBVTT(?:[ \t].*)?")
_SKIPPED = re.compile(r"(?:NOTE|STYLE|REGION)(?:[ \t].*)?")
_TAG = re.compile(r"<([^>]*)>")


def read(text):
    """The cues of a file."""
    blocks = markup.blocks(text)
    if not blocks or not _SIGNATURE.fullmatch(blocks[0][0]):
        raise FormatError("the file does not start with WEBVTT")
    return [_read_cue(lines) for lines in blocks[1:] if not _SKIPPED.fullmatch(lines[0])]


def _read_cue(lines):
    identifier = "" if "-->" in lines[0] else lines.pop(0)
    if not lines:
        raise FormatError(f"the cue {identifier!r} has no times")
    start, end, settings = timing.parse_line(lines[0])
    return Cue(start, end, markup.parse("\n".join(lines[1:]), _TAG), identifier, settings)


def _spell(node):
    return markup.escape(node.text) if isinstance(node, Text) else f"<{node.body}>"


def _write_cue(cue):
    times = f"{timing.format_line(cue, '.')} {cue.settings}".rstrip()
    payload = markup.tidy("".join(map(_spell, cue.nodes)))
    return "".join(line + "\n" for line in (cue.identifier, times, payload) if line)


def write(cues):
    """A file with a bare header."""
    return "\n".join(["WEBVTT\n", *map(_write_cue, cues)])
