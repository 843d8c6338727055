"""Errors of the readers."""


class FormatError(ValueError):
    """The input is not a subtitle file of the format that it was said to be."""
