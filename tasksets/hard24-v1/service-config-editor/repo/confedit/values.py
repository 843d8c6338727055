"""Between a value and the way it is spelled in a file."""

import re

from .errors import ConfigError

_ESCAPED = re.compile(r'\\(["\\])')
_LOOKS_LIKE_COMMENT = re.compile(r"(?:^|[ \t])#")


def is_quoted(spelling):
    return spelling.startswith('"')


def decode(spelling):
    """The value that the gateway sees."""
    if is_quoted(spelling):
        return _ESCAPED.sub(r"\1", spelling[1:-1])
    return spelling


def needs_quotes(value):
    """Whether the value could be misread if it were written bare."""
    return value != value.strip() or is_quoted(value) or bool(_LOOKS_LIKE_COMMENT.search(value))


def encode(value, quoted=False):
    """Spell a value; in quotes if it needs them, or if `quoted` is true."""
    if "\n" in value or "\r" in value:
        raise ConfigError("a value cannot span lines")
    if quoted or needs_quotes(value):
        return '"' + value.replace("\\", "\\\\").replace('"', '\\"') + '"'
    return value
