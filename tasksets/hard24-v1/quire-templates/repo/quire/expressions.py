"""Expressions: a small part of Python's syntax, with `|` for filters."""

import ast
import operator
from collections.abc import Mapping

from .errors import TemplateError, TemplateSyntaxError
from .markup import FILTERS

_COMPARISONS = {ast.Eq: operator.eq, ast.NotEq: operator.ne, ast.Lt: operator.lt, ast.Gt: operator.gt}


def parse_expression(text):
    try:
        return ast.parse(text.strip(), mode="eval").body
    except SyntaxError:
        raise TemplateSyntaxError(f"bad expression: {text.strip()}") from None


def evaluate(node, variables):
    """The value of a parsed expression. Unknown variables and attributes are None."""
    match node:
        case ast.Constant(value):
            return value
        case ast.Name(name):
            return variables.get(name)
        case ast.Attribute(owner, name) if not name.startswith("_"):
            owner = evaluate(owner, variables)
            return owner.get(name) if isinstance(owner, Mapping) else getattr(owner, name, None)
        case ast.UnaryOp(ast.Not(), operand):
            return not evaluate(operand, variables)
        case ast.Compare(left, [op], [right]) if type(op) in _COMPARISONS:
            return _COMPARISONS[type(op)](evaluate(left, variables), evaluate(right, variables))
        case ast.BinOp(value, ast.BitOr(), ast.Name(name)):
            return _filter(name, [value], variables)
        case ast.BinOp(value, ast.BitOr(), ast.Call(ast.Name(name), arguments, [])):
            return _filter(name, [value, *arguments], variables)
        case ast.Call(callee, arguments, []):
            function = evaluate(callee, variables)
            if not callable(function):
                raise TemplateError(f"cannot call {ast.unparse(callee)}")
            return function(*(evaluate(argument, variables) for argument in arguments))
    raise TemplateError(f"unsupported expression: {ast.unparse(node)}")


def _filter(name, arguments, variables):
    if name not in FILTERS:
        raise TemplateError(f"unknown filter: {name}")
    return FILTERS[name](*(evaluate(argument, variables) for argument in arguments))
