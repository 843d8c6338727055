"""Errors raised while reading or editing a file."""


class ConfigError(Exception):
    """An edit cannot be made."""


class ParseError(ConfigError):
    """The gateway would refuse this file. `line` counts from 1."""

    def __init__(self, line, reason):
        super().__init__(f"line {line}: {reason}")
        self.line = line
