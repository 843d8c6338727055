"""Conversions and operators."""

import operator

from .errors import DIV0, VALUE, CellError

_ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
_ORDER = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def is_number(value):
    return isinstance(value, int | float) and not isinstance(value, bool)


def number(value):
    """An empty cell is 0. Text is never a number."""
    if isinstance(value, str):
        raise CellError(VALUE)
    return value or 0


def text(value):
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return "" if value is None else str(value)


def apply(symbol, left, right):
    """The result of a binary operator."""
    if symbol == "&":
        return text(left) + text(right)
    if symbol in ("=", "<>"):
        convert = text if isinstance(left, str) or isinstance(right, str) else number
        return (convert(left) == convert(right)) == (symbol == "=")
    try:
        return (_ARITHMETIC.get(symbol) or _ORDER[symbol])(number(left), number(right))
    except ZeroDivisionError:
        raise CellError(DIV0) from None
