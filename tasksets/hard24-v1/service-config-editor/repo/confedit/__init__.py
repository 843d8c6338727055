"""Edit gateway configuration files, keeping comments and layout."""

from .changes import Change, compare
from .document import Document
from .errors import ConfigError, ParseError
from .rollouts import Result, rollout

__all__ = ["Change", "ConfigError", "Document", "ParseError", "Result", "compare", "rollout"]
