"""Measure hidden tests: break the reference fix in small ways, and see how many they catch."""

import ast
import copy
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from harness import patches
from harness.records import Record
from harness.sandbox import SandboxSpec
from harness.sandbox.box import CORES
from harness.syntax import changed_functions, functions, parse_python
from harness.tree import File, Tree
from sealer.grading.rubric import Rubric
from sealer.grading.testrun import run_tests
from sealer.source import Source

MAX_MUTANTS = 300

_PAIRS: list[tuple[type[ast.AST], type[ast.AST]]] = [
    (ast.Lt, ast.LtE),
    (ast.Gt, ast.GtE),
    (ast.Eq, ast.NotEq),
    (ast.Is, ast.IsNot),
    (ast.In, ast.NotIn),
    (ast.And, ast.Or),
    (ast.Add, ast.Sub),
    (ast.Mult, ast.FloorDiv),
    (ast.LShift, ast.RShift),
    (ast.BitAnd, ast.BitOr),
    (ast.Break, ast.Continue),
]
_SWAP = {**dict(_PAIRS), **{b: a for a, b in _PAIRS}, ast.Div: ast.Mult, ast.Mod: ast.FloorDiv}
_OPPOSITE = {"min": "max", "max": "min", "any": "all", "all": "any"}


class Mutant(NamedTuple):
    path: str
    line: int
    tree: Tree


class MutantReport(Record):
    caught: int
    total: int
    survivors: tuple[str, ...]
    """Each as a diff against the reference fix."""


def mutants(source: Source) -> list[Mutant]:
    """Mutants of the functions that the reference fix touches; evenly spread, if there are too many."""
    fixed = source.fixed()
    touched = set(changed_functions(source.repo, fixed))
    found: dict[tuple[str, bytes], int] = {}
    for path, file in source.fixes["reference"].items():
        module = parse_python(file) if file and path.endswith(".py") else None
        if file and module:
            for name, function in functions(module):
                if f"{path}::{name}" in touched:
                    for node, replacement in _replacements(function):
                        found.setdefault((path, _splice(file.data, node, replacement)), node.lineno)
    spread = list(found.items())[:: len(found) // MAX_MUTANTS + 1]
    files = [(path, line, File(data, fixed[path].mode)) for (path, data), line in spread]
    return [
        Mutant(path, line, fixed.changed({path: file})) for path, line, file in files if parse_python(file)
    ]


def catcher(spec: SandboxSpec, source: Source, rubric: Rubric) -> Callable[[Tree], bool]:
    """A function that says whether the hidden tests fail a tree."""
    files = tuple(path for path in rubric.files if path in source.hidden)
    reference = run_tests(spec, source, source.fixed().changed(source.hidden), files, rubric.config).outcome
    # Many mutants loop for ever. Ten times what the reference needs is enough to tell.
    timeout = min(source.settings.timeout, 0.5 + 10 * max(reference.cpu, reference.seconds / 4))
    hurried = source.model_copy(update={"settings": source.settings.model_copy(update={"timeout": timeout})})

    def catches(tree: Tree) -> bool:
        run = run_tests(spec, hurried, tree.changed(source.hidden), files, rubric.config, quick=True)
        return not all(id in run.tests and run.tests[id].passed for id in rubric.hidden)

    return catches


def measure(spec: SandboxSpec, source: Source, rubric: Rubric) -> MutantReport:
    trees = [mutant.tree for mutant in mutants(source)]
    with ThreadPoolExecutor(CORES + 1) as pool:
        caught = list(pool.map(catcher(spec, source, rubric), trees))
    alive = [tree for tree, dead in zip(trees, caught, strict=True) if not dead]
    diffs = tuple(patches.diff(source.fixed(), tree).decode(errors="replace") for tree in alive)
    return MutantReport(caught=sum(caught), total=len(trees), survivors=diffs)


def _replacements(
    function: ast.FunctionDef | ast.AsyncFunctionDef,
) -> Iterator[tuple[ast.expr | ast.stmt, ast.AST]]:
    pending: list[ast.AST] = list(reversed(function.body))
    while pending:
        node = pending.pop()
        if isinstance(node, ast.expr | ast.stmt):
            yield from ((node, variant) for variant in _variants(node))
        if isinstance(node, ast.If | ast.While | ast.IfExp) and not isinstance(node.test, ast.Compare):
            yield node.test, ast.UnaryOp(ast.Not(), node.test)
        # The wording of a message is not behaviour, and an annotation is not run.
        if not isinstance(node, ast.Raise | ast.JoinedStr | ast.Assert | ast.arg):
            children = [c for c in ast.iter_child_nodes(node) if c is not getattr(node, "annotation", None)]
            pending += reversed(children)


def _variants(node: ast.expr | ast.stmt) -> Iterator[ast.AST]:
    def having(**fields: object) -> ast.AST:
        variant = copy.copy(node)
        vars(variant).update(fields)
        return variant

    match node:
        case ast.Compare(ops=ops):
            for index, op in enumerate(ops):
                yield having(ops=[*ops[:index], _SWAP[type(op)](), *ops[index + 1 :]])
            if any(isinstance(op, ast.Lt | ast.LtE | ast.Gt | ast.GtE) for op in ops):
                yield ast.UnaryOp(ast.Not(), node)
        case ast.BinOp(op=op) | ast.BoolOp(op=op) | ast.AugAssign(op=op) if type(op) in _SWAP:
            yield having(op=_SWAP[type(op)]())
        case ast.UnaryOp(op=ast.Not() | ast.USub(), operand=operand):
            yield operand
        case ast.Constant(value=bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(value=int(value) | float(value)):
            yield ast.Constant(value + 1)
        case ast.Name(id=name, ctx=ast.Load()) if name in _OPPOSITE:
            yield having(id=_OPPOSITE[name])
        case ast.Break() | ast.Continue():
            yield _SWAP[type(node)]()
        case ast.Return(value=value) if value and not (isinstance(value, ast.Constant) and not value.value):
            yield ast.Return(ast.Constant(None))
        case ast.Expr(value=ast.Call()) | ast.Raise() | ast.Delete():
            yield ast.Pass()
        case ast.Assign(targets=[ast.Attribute() | ast.Subscript()]):
            yield ast.Pass()


def _splice(data: bytes, node: ast.expr | ast.stmt, replacement: ast.AST) -> bytes:
    """Replace one node's text, and keep the rest of the file as it is."""
    lines = data.removeprefix(b"\xef\xbb\xbf").splitlines(keepends=True)
    assert node.end_lineno and node.end_col_offset is not None
    text = ast.unparse(replacement)
    if isinstance(replacement, ast.BinOp | ast.BoolOp | ast.UnaryOp | ast.Compare | ast.IfExp):
        text = f"({text})"
    before = b"".join(lines[: node.lineno - 1]) + lines[node.lineno - 1][: node.col_offset]
    after = lines[node.end_lineno - 1][node.end_col_offset :] + b"".join(lines[node.end_lineno :])
    return before + text.encode() + after
