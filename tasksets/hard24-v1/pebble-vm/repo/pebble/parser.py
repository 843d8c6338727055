"""Turn source into nested tuples, each led by its kind."""

import re

from .bytecode import MAIN
from .errors import CompileError

_TOKEN = re.compile(r"#.*|[0-9]+|\w+|[<>=!]=|\S")
_KEYWORDS = {"fn", "let", "if", "else", "while", "break", "continue", "print", "return", "and", "or"}
_LEVELS = [("or",), ("and",), ("==", "!=", "<", "<=", ">", ">="), ("+", "-"), ("*", "/", "%")]


def parse(source):
    """A mapping of each function's name to (parameters, statements). The top level is MAIN."""
    parser = _Parser([token for token in _TOKEN.findall(source) if not token.startswith("#")])
    main = []
    functions = {MAIN: ([], main)}
    while parser.peek():
        if parser.accept("fn"):
            name = parser.name()
            if name in functions:
                raise CompileError(f"a second function called {name}")
            functions[name] = parser.bracketed(parser.name), parser.block()
        else:
            main.append(parser.statement())
    return functions


class _Parser:
    def __init__(self, tokens):
        self.tokens = tokens[::-1]

    def peek(self, ahead=0):
        return self.tokens[-1 - ahead] if ahead < len(self.tokens) else ""

    def accept(self, *choices):
        return self.tokens.pop() if self.peek() in choices else None

    def expect(self, token):
        if not self.accept(token):
            raise CompileError(f"expected {token!r}, found {self.peek()!r}")

    def name(self):
        if not self.peek().isidentifier() or self.peek() in _KEYWORDS:
            raise CompileError(f"expected a name, found {self.peek()!r}")
        return self.tokens.pop()

    def bracketed(self, item):
        self.expect("(")
        items = []
        while not self.accept(")"):
            if items:
                self.expect(",")
            items.append(item())
        return items

    def block(self):
        self.expect("{")
        statements = []
        while not self.accept("}"):
            statements.append(self.statement())
        return statements

    def statement(self):
        if self.accept("if"):
            return ("if", self.expression(), self.block(), self.block() if self.accept("else") else [])
        if self.accept("while"):
            return ("while", self.expression(), self.block())
        if word := self.accept("break", "continue"):
            node = (word,)
        elif word := self.accept("print", "return"):
            node = (word, self.expression())
        elif self.peek() == "let" or self.peek(1) == "=":
            kind, name = self.accept("let") or "assign", self.name()
            self.expect("=")
            node = (kind, name, self.expression())
        else:
            node = ("discard", self.expression())
        self.expect(";")
        return node

    def expression(self, level=0):
        if level == len(_LEVELS):
            return self.operand()
        node = self.expression(level + 1)
        while symbol := self.accept(*_LEVELS[level]):
            node = ("binary", symbol, node, self.expression(level + 1))
        return node

    def operand(self):
        if self.accept("-"):
            return ("binary", "-", ("number", 0), self.operand())
        if self.accept("("):
            node = self.expression()
            self.expect(")")
            return node
        if self.peek().isdecimal():
            return ("number", int(self.tokens.pop()))
        name = self.name()
        return ("call", name, self.bracketed(self.expression)) if self.peek() == "(" else ("variable", name)
