"""Tell a near-copy of a task from a new one, whatever was renamed, reworded or moved."""

import ast
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from harness.syntax import looks_like_test, parse_python
from harness.tree import Tree

NEAR_COPY = 0.6

_CODE_RUN, _WORD_RUN = 12, 3

Runs = frozenset[tuple[str, ...]]


class Outline(NamedTuple):
    code: Runs
    """Runs of kinds of syntax node, which hold no name, value, comment or docstring."""
    issue: Runs

    @classmethod
    def of(cls, issue: str, repo: Tree) -> "Outline":
        paths = (path for path in repo if path.endswith(".py") and not looks_like_test(path))
        modules = filter(None, (parse_python(repo[path]) for path in paths))
        code = frozenset().union(*(_runs(list(_kinds(module)), _CODE_RUN) for module in modules))
        return cls(code, _runs(re.findall(r"\w+", issue.lower()), _WORD_RUN))

    def likeness(self, other: "Outline") -> float:
        """From 0 to 1: the larger of the shares of code and of issue text that the two have in common."""
        return max(len(a & b) / (len(a | b) or 1) for a, b in zip(self, other, strict=True))


def _runs(items: Sequence[str], length: int) -> Runs:
    starts = range(max(len(items) - length + 1, 1) if items else 0)
    return frozenset(tuple(items[start : start + length]) for start in starts)


def _kinds(module: ast.Module) -> Iterator[str]:
    pending: list[ast.AST] = list(reversed(module.body))
    while pending:
        match node := pending.pop():
            case ast.expr_context() | ast.Expr(value=ast.Constant()):
                pass
            case _:
                yield type(node).__name__
                pending += reversed(list(ast.iter_child_nodes(node)))
