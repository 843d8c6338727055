"""Text as lines. Each line keeps its ending, so joining them gives the text back."""

import re

_LINE = re.compile(r"[^\n]*\n|[^\n]+")


def split(text):
    """Only a line feed ends a line: `str.splitlines` would also break at a form feed."""
    return _LINE.findall(text)


def join(lines):
    return "".join(lines)


def terminated(lines):
    """The lines, with an ending on the last one."""
    return [line if line.endswith("\n") else line + "\n" for line in lines]
