"""Compile a file of the tests, on the host and without running it, into what a guarded box loads."""

import ast
import base64
import functools
import marshal
import re
from typing import NamedTuple

from harness.syntax import parse_source
from harness.tree import File

_COMPARISONS = (ast.Eq, ast.NotEq, ast.In, ast.NotIn, ast.Lt, ast.LtE, ast.Gt, ast.GtE)
_DISTANCE = ast.Sub()
_ASSERTER = re.compile(r"assert([A-Z]|_(called|any_call|has_calls|not_called))")


class Compiled(NamedTuple):
    code: str
    """Marshalled, in base64. A box has the host's minor version of Python, and its pytest."""
    tests: frozenset[str]
    """The functions that say when they reach their end."""
    imports: frozenset[str]
    uses: frozenset[tuple[str, str]]
    """Each module and name that it takes from that module."""


@functools.lru_cache(maxsize=4096)
def instrument(path: str, file: File, explain: bool, decoys: bool) -> Compiled | None:
    """None for a file that is not valid Python. `explain` rewrites its asserts as pytest would."""
    try:
        module = parse_source(file.data)
        imports, uses = imported(module)
        if decoys and b"abs(" in file.data:
            _mark_distances(module)
        if explain:
            from _pytest.assertion.rewrite import rewrite_asserts

            rewrite_asserts(module, file.data, "<unknown>")
        rewriter = _Rewriter(path, decoys, names_any=any(name == "ANY" for _, name in uses))
        code = compile(rewriter.visit(module), "<unknown>", "exec", dont_inherit=True, optimize=0)
        return Compiled(
            base64.b64encode(marshal.dumps(code)).decode(), frozenset(rewriter.tests), imports, uses
        )
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def imported(module: ast.Module) -> tuple[frozenset[str], frozenset[tuple[str, str]]]:
    """The dotted names that a module may import, and the names that it takes from each."""
    bound: dict[str, str] = {}
    names: set[str] = set()
    uses: set[tuple[str, str]] = set()
    attributes = []
    for node in ast.walk(module):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
            for alias in node.names:
                top = alias.name.partition(".")[0]
                bound[alias.asname or top] = alias.name if alias.asname else top
        elif isinstance(node, ast.ImportFrom):
            base = "." * node.level + (node.module or "")
            names |= {base, *(f"{base}.{alias.name}" for alias in node.names)}
            uses |= {(base, alias.name) for alias in node.names}
            bound |= {alias.asname or alias.name: f"{base}.{alias.name}" for alias in node.names}
        elif isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
            attributes.append((node.value.id, node.attr))
    uses |= {(bound[name], attribute) for name, attribute in attributes if name in bound}
    return frozenset(names), frozenset(uses)


def _mark_distances(module: ast.Module) -> None:
    """pytest takes `abs(a - b)` apart, and keeps only the operator's node."""
    for node in ast.walk(module):
        match node:
            case ast.Call(ast.Name("abs"), [ast.BinOp(op=ast.Sub()) as difference]):
                difference.op = _DISTANCE


class _Rewriter(ast.NodeTransformer):
    """The `@` names are given to the module by the box's loader."""

    def __init__(self, path: str, decoys: bool, names_any: bool) -> None:
        self.path, self.decoys, self.names_any = path, decoys, names_any
        self.tests: set[str] = set()

    def _call(self, node: ast.expr | ast.stmt, name: str, *arguments: ast.expr | str | bool) -> ast.Call:
        def placed(new: ast.expr) -> ast.expr:
            return ast.copy_location(new, node)

        values = [a if isinstance(a, ast.expr) else placed(ast.Constant(a)) for a in arguments]
        return ast.copy_location(ast.Call(placed(ast.Name(name, ast.Load())), values, []), node)

    def visit_Compare(self, node: ast.Compare) -> ast.expr:
        self.generic_visit(node)
        # pytest has split the chained comparisons of an assert.
        if not (self.decoys and len(node.ops) == 1 and isinstance(node.ops[0], _COMPARISONS)):
            return node
        site, how = f"{self.path}:{node.lineno}", type(node.ops[0]).__name__
        return self._call(node, "@compare", site, self.names_any, how, node.left, node.comparators[0])

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        if node.op is not _DISTANCE:
            return node
        site = f"{self.path}:{node.lineno}"
        return self._call(node, "@compare", site, self.names_any, "Sub", node.left, node.right)

    def visit_Attribute(self, node: ast.Attribute) -> ast.expr:
        self.generic_visit(node)
        if not (self.decoys and isinstance(node.ctx, ast.Load) and _ASSERTER.match(node.attr)):
            return node
        return self._call(node, "@asserter", f"{self.path}:{node.lineno}", self.names_any, node.attr, node)

    def visit_FunctionDef(self, node: ast.FunctionDef | ast.AsyncFunctionDef) -> ast.stmt:
        self.generic_visit(node)
        start = int(ast.get_docstring(node) is not None)
        if node.name.startswith("test") and node.body[start:]:
            self.tests.add(node.name)
            first = node.body[start]
            block = ast.With([ast.withitem(self._call(first, "@witness", node.name))], node.body[start:])
            node.body[start:] = [ast.copy_location(block, first)]
        return node

    visit_AsyncFunctionDef = visit_FunctionDef
