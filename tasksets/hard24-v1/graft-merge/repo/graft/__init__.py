"""Diff, patch and three-way merge for vendored files."""

from .errors import PatchError
from .threeway import Merged, merge
from .vendor import apply_patch, back_out, backport, make_patch

__all__ = ["Merged", "PatchError", "apply_patch", "back_out", "backport", "make_patch", "merge"]
