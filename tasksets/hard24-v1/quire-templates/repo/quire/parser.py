"""Turn the text of a template into nodes."""

import re

from . import nodes
from .errors import TemplateSyntaxError
from .expressions import parse_expression

_TAG = re.compile(r"(\{\{.*?\}\}|\{%.*?%\}|\{#.*?#\})", re.DOTALL)


def parse(name, source):
    parser = _Parser(name, source)
    parser.template.body, _ = parser.body()
    return parser.template


class _Parser:
    def __init__(self, name, source):
        self.template = nodes.Template(name)
        self.pieces = enumerate(_TAG.split(source))

    def error(self, message):
        return TemplateSyntaxError(f"{self.template.name}: {message}")

    def body(self, *closers):
        """Nodes up to one of the closing tags, and which one it was."""
        body = []
        for index, piece in self.pieces:
            inside = piece[2:-2].strip()
            if index % 2 == 0:
                body.append(piece)
            elif piece.startswith("{{"):
                body.append(nodes.Output(parse_expression(inside)))
            elif piece.startswith("{%"):
                if inside in closers:
                    return body, inside
                body.append(self.statement(inside))
        if closers:
            raise self.error(f"missing {closers[-1]}")
        return body, None

    def statement(self, tag):
        """The node for a tag. Declarations go on the template, and print nothing."""
        if match := re.fullmatch(r"if\s+(.+)", tag):
            body, closer = self.body("else", "endif")
            otherwise = self.body("endif")[0] if closer == "else" else []
            return nodes.If(parse_expression(match[1]), body, otherwise)
        if match := re.fullmatch(r"for\s+(\w+)\s+in\s+(.+)", tag):
            return nodes.For(match[1], parse_expression(match[2]), self.body("endfor")[0])
        if match := re.fullmatch(r"include\s+(.+)", tag):
            return nodes.Include(parse_expression(match[1]))
        if match := re.fullmatch(r"block\s+(\w+)", tag):
            block = nodes.Block(match[1], self.body("endblock")[0])
            if self.template.blocks.setdefault(block.name, block) is not block:
                raise self.error(f"two blocks are called {block.name}")
            return block
        if match := re.fullmatch(r"macro\s+(\w+)\((.*)\)", tag):
            parameters = re.findall(r"\w+", match[2])
            self.template.macros[match[1]] = nodes.Macro(match[1], parameters, self.body("endmacro")[0])
        elif match := re.fullmatch(r'import\s+"(.+)"\s+as\s+(\w+)', tag):
            self.template.imports[match[2]] = match[1]
        elif match := re.fullmatch(r'extends\s+"(.+)"', tag):
            self.template.parent = match[1]
        else:
            raise self.error(f"unexpected tag: {tag}")
        return ""
