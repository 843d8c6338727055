"""Cuts text into lines, following the gateway's own parser."""

import re

from .errors import ParseError
from .lines import Header, Setting, Trivia

NAME = r"[A-Za-z_][A-Za-z0-9_-]*"

_LINE = re.compile(r"([^\r\n]*)(\r\n|\n|\r|\Z)")
_HEADER = re.compile(rf"[ \t]*\[({NAME})\](?:[ \t]+#.*|[ \t]*)")
_ASSIGNMENT = re.compile(rf"([ \t]*)({NAME})([ \t]*)=([ \t]*)")
_QUOTED = re.compile(r'("(?:[^"\\]|\\.)*")(?:([ \t]+)(#.*)|([ \t]*))')
_COMMENT = re.compile(r"(?<=[ \t])#")


def scan(text):
    """The lines of a file. Raises ParseError for the first that makes no sense."""
    lines = []
    for number, match in enumerate(_LINE.finditer(text), start=1):
        if match.group():
            lines.append(_classify(number, *match.groups()))
    return lines


def _classify(number, text, ending):
    if text.lstrip(" \t")[:1] in ("", "#"):
        return Trivia(text, ending)
    if match := _HEADER.fullmatch(text):
        return Header(match.group(1), text, ending)
    if match := _ASSIGNMENT.match(text):
        return Setting(*match.groups(), *_right_side(number, text, match.end()), ending)
    raise ParseError(number, "expected a section, a setting or a comment")


def _right_side(number, text, start):
    """Split text[start:] into the value's spelling, the blanks after it, and the comment."""
    if text.startswith('"', start):
        match = _QUOTED.fullmatch(text, start)
        if not match:
            raise ParseError(number, "badly quoted value")
        spelling, gap, comment, trailing = match.groups("")
        return spelling, gap or trailing, comment
    match = _COMMENT.search(text, start)
    end = match.start() if match else len(text)
    spelling = text[start:end].rstrip(" \t")
    return spelling, text[start + len(spelling) : end], text[end:]
