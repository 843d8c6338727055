"""A formula engine for one sheet."""

from .errors import FormulaSyntaxError
from .sheet import Sheet

__all__ = ["FormulaSyntaxError", "Sheet"]
