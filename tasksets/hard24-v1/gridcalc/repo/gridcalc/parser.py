"""Turn a formula into nested tuples.

The nodes are ("value", v), ("cell", address), ("range", corner, corner), ("name", NAME),
("operator", symbol, left, right) and ("call", NAME, arguments).
"""

import re

from .address import CELL, Address
from .errors import FormulaSyntaxError

_TOKEN = re.compile(r'\d+(?:\.\d+)?|"[^"]*"|[A-Za-z_]\w*|<=|>=|<>|\S')
_LEVELS = [("=", "<>", "<", "<=", ">", ">="), ("&",), ("+", "-"), ("*", "/")]


def parse(text):
    """Parse a formula, without its leading `=`."""
    parser = _Parser(_TOKEN.findall(text))
    node = parser.expression()
    if parser.peek():
        raise FormulaSyntaxError(f"unexpected {parser.peek()!r}")
    return node


class _Parser:
    def __init__(self, tokens):
        self.tokens = tokens[::-1]

    def peek(self):
        return self.tokens[-1] if self.tokens else ""

    def take(self, expected=None):
        if not self.tokens or expected not in (None, self.peek()):
            raise FormulaSyntaxError(f"expected {expected or 'more'}")
        return self.tokens.pop()

    def expression(self, level=0):
        if level == len(_LEVELS):
            return self.operand()
        node = self.expression(level + 1)
        while self.peek() in _LEVELS[level]:
            node = ("operator", self.take(), node, self.expression(level + 1))
        return node

    def operand(self):
        token = self.take()
        if token == "-":
            return ("operator", "-", ("value", 0), self.operand())
        if token == "(":
            node = self.expression()
            self.take(")")
            return node
        if token[0].isdecimal():
            return ("value", float(token) if "." in token else int(token))
        if token[0] == '"' and len(token) > 1:
            return ("value", token[1:-1])
        if token.isidentifier():
            return self.word(token.upper())
        raise FormulaSyntaxError(f"unexpected {token!r}")

    def word(self, word):
        if self.peek() == "(":
            return ("call", word, self.arguments())
        if word in ("TRUE", "FALSE"):
            return ("value", word == "TRUE")
        if not CELL.fullmatch(word):
            return ("name", word)
        if self.peek() != ":":
            return ("cell", Address.parse(word))
        self.take()
        if not CELL.fullmatch(self.peek()):
            raise FormulaSyntaxError("a range must end in a cell")
        return ("range", Address.parse(word), Address.parse(self.take()))

    def arguments(self):
        self.take("(")
        nodes = []
        while self.peek() != ")":
            if nodes:
                self.take(",")
            nodes.append(self.expression())
        self.take()
        return tuple(nodes)
