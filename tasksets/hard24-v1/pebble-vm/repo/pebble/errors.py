"""What pebble raises."""


class CompileError(ValueError):
    """The source is not a valid program."""


class RunError(RuntimeError):
    """The program failed while running."""
