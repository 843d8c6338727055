"""Errors in the text of formulas, and in their results."""

DIV0 = "#DIV/0!"
VALUE = "#VALUE!"
NAME = "#NAME?"
CYCLE = "#CYCLE!"


class FormulaSyntaxError(ValueError):
    """The text is not a formula."""


class CellError(Exception):
    """A formula has no value. `code` is what the cell shows."""

    def __init__(self, code):
        super().__init__(code)
        self.code = code


class CircularReference(Exception):
    """A formula needs its own value. Not a CellError, so that no function can catch it."""
