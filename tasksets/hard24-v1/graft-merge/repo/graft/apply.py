"""Apply hunks to lines that may have moved since the patch was made."""

from .errors import PatchError


def apply_hunks(lines, hunks):
    """The patched lines."""
    result = []
    done = shift = 0
    for hunk in hunks:
        expected = hunk.old_start + shift
        start = _locate(lines, hunk.old_lines, expected, done)
        if start is None:
            raise PatchError(f"the hunk near line {hunk.old_start + 1} does not fit")
        shift = start - expected
        result += lines[done:start] + hunk.new_lines
        done = start + len(hunk.old_lines)
    return result + lines[done:]


def _locate(lines, wanted, expected, lowest):
    """The index nearest to `expected`, from `lowest` on, at which `wanted` occurs; or None."""
    starts = range(lowest, len(lines) - len(wanted) + 1)
    for start in sorted(starts, key=lambda start: abs(start - expected)):
        if lines[start : start + len(wanted)] == wanted:
            return start
    return None
