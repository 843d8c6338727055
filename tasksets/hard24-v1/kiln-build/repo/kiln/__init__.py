"""An incremental builder for text documents."""

from .engine import Builder
from .errors import BuildError, ManifestError
from .files import DiskFiles, MemoryFiles
from .state import State

__all__ = ["BuildError", "Builder", "DiskFiles", "ManifestError", "MemoryFiles", "State"]
