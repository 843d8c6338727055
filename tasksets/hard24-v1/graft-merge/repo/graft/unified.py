"""The unified diff format."""

import re

from .errors import PatchError
from .hunks import ADD, KEEP, REMOVE, Hunk
from .lines import split

_HEADER = re.compile(r"@@ -(\d+(?:,\d+)?) \+(\d+(?:,\d+)?) @@")
_NO_NEWLINE = "\\ No newline at end of file\n"


def write(hunks, name):
    """The text of a patch; empty if there are no hunks."""
    out = [f"--- a/{name}\n", f"+++ b/{name}\n"] if hunks else []
    for hunk in hunks:
        old = _write_range(hunk.old_start, len(hunk.old_lines))
        new = _write_range(hunk.new_start, len(hunk.new_lines))
        out.append(f"@@ -{old} +{new} @@\n")
        for mark, line in hunk.body:
            out.append(mark + line if line.endswith("\n") else f"{mark}{line}\n{_NO_NEWLINE}")
    return "".join(out)


def read(patch):
    """The hunks of a patch. Text around them, such as a commit message, is passed over."""
    pending = split(patch)[::-1]
    hunks = []
    while pending:
        if header := _HEADER.match(pending.pop()):
            old_start, old_count = _read_range(header[1])
            new_start, new_count = _read_range(header[2])
            hunks.append(Hunk(old_start, new_start, _read_body(pending, old_count, new_count)))
    return hunks


def _write_range(start, count):
    if count == 1:
        return str(start + 1)
    return f"{start + 1},{count}" if start or count else "0,0"


def _read_range(text):
    line, _, count = text.partition(",")
    return max(int(line) - 1, 0), int(count or 1)


def _read_body(pending, old_count, new_count):
    body = []
    while old_count > 0 or new_count > 0:
        if not pending:
            raise PatchError("the patch ends in the middle of a hunk")
        text = pending.pop()
        # Mail programs strip the space from an empty context line.
        mark, line = (KEEP, text) if text == "\n" else (text[0], text[1:])
        if mark not in (KEEP, REMOVE, ADD):
            raise PatchError(f"unexpected line in a hunk: {text!r}")
        if pending and pending[-1].startswith("\\"):
            pending.pop()
            line = line.removesuffix("\n")
        old_count -= mark != ADD
        new_count -= mark != REMOVE
        body.append((mark, line))
    if old_count or new_count:
        raise PatchError("a hunk is longer than its header says")
    return tuple(body)
