"""Command-line parsing with subcommands, profiles and environment variables."""

from .commands import Command
from .errors import UsageError
from .options import Option
from .parser import Parser, Result
from .profiles import Profiles
from .usage import format_help

__all__ = ["Command", "Option", "Parser", "Profiles", "Result", "UsageError", "format_help"]
