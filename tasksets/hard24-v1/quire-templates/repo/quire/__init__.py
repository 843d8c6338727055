"""Templates with inheritance."""

from .environment import Environment
from .errors import TemplateError, TemplateNotFound, TemplateSyntaxError
from .markup import Markup

__all__ = ["Environment", "Markup", "TemplateError", "TemplateNotFound", "TemplateSyntaxError"]
