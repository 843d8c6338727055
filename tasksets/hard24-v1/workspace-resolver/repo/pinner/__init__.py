"""A dependency version resolver."""

from .index import Index
from .solver import Solver, Unsatisfiable
from .workspace import lock_workspace, shared_drift

__all__ = ["Index", "Solver", "Unsatisfiable", "lock_workspace", "shared_drift"]
