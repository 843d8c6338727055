"""Errors of the readers."""


class FormatError(ValueError):
    """A line of a file cannot be read. `line` counts from 1."""

    def __init__(self, line, reason):
        super().__init__(f"line {line}: {reason}")
        self.line = line
