"""The everyday jobs of keeping a vendored file. Everything here takes and gives text."""

from . import unified
from .apply import apply_hunks
from .hunks import hunks
from .lines import join, split
from .threeway import merge


def make_patch(old, new, name="file", context=3):
    """A unified diff from `old` to `new`; empty if they are the same."""
    if context < 0:
        raise ValueError("context must not be negative")
    return unified.write(hunks(split(old), split(new), context), name)


def apply_patch(patch, text, reverse=False):
    """Apply a patch, or with `reverse` undo it. Raises PatchError if it does not fit."""
    found = unified.read(patch)
    if reverse:
        found = [hunk.reversed() for hunk in found]
    return join(apply_hunks(split(text), found))


def backport(patch, pristine, ours):
    """Bring an upstream patch into our copy of the `pristine` upstream file."""
    return merge(pristine, ours, apply_patch(patch, pristine))


def back_out(patch, pristine, ours):
    """Take out of our copy a patch that the `pristine` upstream file has in it."""
    return merge(pristine, ours, apply_patch(patch, pristine, reverse=True))
