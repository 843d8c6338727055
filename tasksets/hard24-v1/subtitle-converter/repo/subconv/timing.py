"""Timestamps and timing lines."""

import re

from .errors import FormatError

_STAMP = re.compile(r"(?:(\d+):)?([0-5]\d):([0-5]\d)[.,](\d{3})")
_LINE = re.compile(r"(\S+)[ \t]+-->[ \t]+(\S+)[ \t]*(.*)")


def parse_stamp(text):
    """Milliseconds. The hours are optional, and either decimal mark will do."""
    match = _STAMP.fullmatch(text)
    if not match:
        raise FormatError(f"bad timestamp {text!r}")
    hours, minutes, seconds, millis = map(int, match.groups("0"))
    return ((hours * 60 + minutes) * 60 + seconds) * 1000 + millis


def format_stamp(time, mark):
    seconds, millis = divmod(time, 1000)
    minutes, seconds = divmod(seconds, 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours:02}:{minutes:02}:{seconds:02}{mark}{millis:03}"


def parse_line(line):
    """The start, the end, and whatever follows them."""
    match = _LINE.fullmatch(line.strip())
    if not match:
        raise FormatError(f"bad timing line {line!r}")
    start, end = parse_stamp(match[1]), parse_stamp(match[2])
    if end < start:
        raise FormatError(f"the cue at {match[1]} ends before it starts")
    return start, end, match[3]


def format_line(cue, mark):
    return f"{format_stamp(cue.start, mark)} --> {format_stamp(cue.end, mark)}"
