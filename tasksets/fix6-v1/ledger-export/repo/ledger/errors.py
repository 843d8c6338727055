"""What the reader raises."""


class FormatError(ValueError):
    """The text is not a complete LEDGER/1 file. `line` counts from 1."""

    def __init__(self, line: int, problem: str):
        super().__init__(f"line {line}: {problem}")
        self.line = line
