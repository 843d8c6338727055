"""Read Python source without running it."""

import ast
import re
import threading
import warnings
from collections.abc import Iterator

from harness.tree import File, Tree

MAX_SOURCE_BYTES = 1 << 20
MODULE_LEVEL = "<module>"

_TEST = re.compile(r"(^|/)(tests?/|(conftest|tests?|test_[^/]*|[^/]*_test)\.py$|pytest\.ini$)")

# The parser warns of such things as "\d" in the code that it is given, which is not our code.
warnings.filterwarnings("ignore", module="<unknown>")
# Early releases of Python 3.11 count a tree's depth in a global, and raise SystemError if threads share it.
_parsing = threading.Lock()


def looks_like_test(path: str) -> bool:
    """By its name alone. Grading does not guess: it uses what validation saw pytest collect."""
    return bool(_TEST.search(path))


def parse_source(data: bytes) -> ast.Module:
    """`ast.parse`, for any thread."""
    with _parsing:
        return ast.parse(data)


def parse_python(file: File) -> ast.Module | None:
    """None for a file that is not valid Python, or too large or deep to walk."""
    try:
        module = parse_source(file.data) if len(file.data) <= MAX_SOURCE_BYTES else None
        return module if module and ast.dump(module) else None
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def functions(
    scope: ast.AST, prefix: str = ""
) -> Iterator[tuple[str, ast.FunctionDef | ast.AsyncFunctionDef]]:
    """Functions and methods by their dotted names. An inner function is part of the one around it."""
    for node in ast.iter_child_nodes(scope):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            yield prefix + node.name, node
        elif isinstance(node, ast.ClassDef):
            yield from functions(node, f"{prefix}{node.name}.")
        elif not isinstance(node, ast.expr):
            yield from functions(node, prefix)


def changed_functions(before: Tree, after: Tree) -> list[str]:
    """`path::function` for each function whose syntax tree differs, and `path::<module>` for the rest."""
    changed = []
    for path in sorted(before.changes_to(after)):
        old, new = (_parts(path, tree.get(path)) for tree in (before, after))
        changed += [f"{path}::{name}" for name in old | new if old.get(name) != new.get(name)]
    return changed


def _parts(path: str, file: File | None) -> dict[str, str]:
    module = parse_python(file) if file and path.endswith(".py") else None
    if module is None:
        return {MODULE_LEVEL: file.sha} if file else {}
    parts: dict[str, str] = {}
    found = dict.fromkeys(functions(module))
    for name, node in found:
        parts[name] = parts.get(name, "") + ast.dump(node)  # a property's getter and setter share a name
    nodes = {node for _, node in found}
    for scope in ast.walk(module):
        for block in ("body", "orelse", "finalbody"):
            if isinstance(body := getattr(scope, block, None), list):
                body[:] = [statement for statement in body if statement not in nodes]
    return parts | {MODULE_LEVEL: ast.dump(module)}
