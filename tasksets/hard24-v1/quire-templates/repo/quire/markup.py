"""Turning values into output."""

import html


class Markup(str):
    """Text that is ready for output, and is not escaped again."""


def to_text(value, escape):
    if value is None:
        return ""
    if escape and not isinstance(value, Markup):
        return html.escape(str(value))
    return str(value)


FILTERS = {
    "safe": Markup,
    "upper": lambda value: str(value).upper(),
    "lower": lambda value: str(value).lower(),
    "length": len,
    "join": lambda values, separator="": separator.join(map(str, values)),
    "default": lambda value, fallback: fallback if value is None else value,
}
