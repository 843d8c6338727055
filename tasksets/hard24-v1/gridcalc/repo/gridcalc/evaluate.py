"""Evaluate one parsed formula."""

from functools import partial

from .errors import NAME, VALUE, CellError
from .functions import FUNCTIONS
from .values import apply


def evaluate(source, node):
    """The value of `node`. `source` supplies the values of cells and names."""
    match node:
        case ("value", value):
            return value
        case ("cell", address):
            return source.cell(address)
        case ("name", name):
            return source.name(name)
        case ("operator", symbol, left, right):
            return apply(symbol, evaluate(source, left), evaluate(source, right))
        case ("call", name, arguments):
            if name not in FUNCTIONS:
                raise CellError(NAME)
            function, fewest, most = FUNCTIONS[name]
            if fewest <= len(arguments) <= most:
                return function(partial(evaluate, source), *arguments)
    raise CellError(VALUE)
