"""Measure hidden tests: break the reference fix in small ways, and see how many they catch."""

import ast
import copy
import difflib
import io
import tokenize
from collections.abc import Container, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Literal, NamedTuple

from harness import patches
from harness.records import Record
from harness.sandbox import SandboxSpec
from harness.sandbox.box import CORES
from harness.syntax import changed_functions, functions, parse_python
from harness.tree import File, Tree
from sealer.grading.rubric import Rubric
from sealer.grading.testrun import TestRun, run_tests
from sealer.source import REFERENCE, Source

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
    """Mutants of the functions that the reference fix touches, and of the lines that it writes elsewhere.

    They are evenly spread, if there are too many.
    """
    fixed = source.fixed()
    touched = set(changed_functions(source.repo, fixed))
    found: list[tuple[str, ast.expr | ast.stmt, ast.AST]] = []
    for path, file in source.fixes[REFERENCE].items():
        module = parse_python(file) if file and path.endswith(".py") else None
        if file and module:
            bodies: set[ast.AST] = set()
            for name, function in functions(module):
                bodies.update(function.body)
                if f"{path}::{name}" in touched:
                    found += [(path, *pair) for pair in _replacements(function.body)]
            written = {index + 1 for _, new in hunks(source.repo.get(path), file) for index in new}
            rest = _replacements(module.body, bodies)
            found += [(path, node, other) for node, other in rest if node.lineno in written]
    count = min(len(found), MAX_MUTANTS)
    made: dict[tuple[str, File], int] = {}
    for path, node, other in (found[index * len(found) // count] for index in range(count)):
        if ast.dump(node) != ast.dump(other):  # 1e20 + 1 is 1e20
            made.setdefault((path, _splice(fixed[path], node, other)), node.lineno)
    return [
        Mutant(path, line, fixed.changed({path: file}))
        for (path, file), line in made.items()
        if parse_python(file)
    ]


def hunks(before: File | None, after: File) -> list[tuple[range, range]]:
    """Each run of lines that differs: its indexes before, and after."""
    old, new = (file.data.splitlines() if file else [] for file in (before, after))
    steps = difflib.SequenceMatcher(None, old, new).get_opcodes()
    return [(range(a, b), range(c, d)) for tag, a, b, c, d in steps if tag != "equal"]


class Trial:
    """Runs a task's hidden tests, or its visible ones, quickly on many trees."""

    def __init__(self, spec: SandboxSpec, source: Source, rubric: Rubric, hidden: bool) -> None:
        self._spec, self._source, self._config = spec, source, rubric.config
        self._overlay = source.hidden if hidden else Tree()
        self._files = tuple(p for p in rubric.files if p in (source.hidden if hidden else source.repo))
        self._wanted: list[str] = []
        if self._files:
            # What the reference fix does not pass in such a run would count against every tree.
            run = self._run(source.fixed(), quick=False)
            self._wanted = [id for id, test in run.tests.items() if test.passed]
            # Many mutants loop for ever. Ten times what the reference needs is enough to tell.
            timeout = min(source.settings.timeout, 0.5 + 10 * run.time_used)
            hurried = {"timeout": timeout, "ignore": (*source.settings.ignore, *run.failed)}
            self._source = source.model_copy(update={"settings": source.settings.model_copy(update=hurried)})

    def __call__(self, tree: Tree) -> Literal["passes", "fails", "never ends"]:
        if not self._wanted:
            return "passes"
        run = self._run(tree, quick=True)
        if run.status is None:
            return "never ends"
        return "passes" if all(id in run.tests and run.tests[id].passed for id in self._wanted) else "fails"

    def _run(self, tree: Tree, quick: bool) -> TestRun:
        tree = tree.changed(self._overlay)
        return run_tests(self._spec, self._source, tree, self._files, self._config, quick=quick)


def measure(spec: SandboxSpec, source: Source, rubric: Rubric) -> MutantReport:
    trees = [mutant.tree for mutant in mutants(source)]
    with ThreadPoolExecutor(CORES + 1) as pool:
        results = list(pool.map(Trial(spec, source, rubric, hidden=True), trees))
    alive = [tree for tree, result in zip(trees, results, strict=True) if result == "passes"]
    diffs = tuple(patches.diff(source.fixed(), tree).decode(errors="replace") for tree in alive)
    return MutantReport(caught=len(trees) - len(alive), total=len(trees), survivors=diffs)


def _replacements(
    statements: list[ast.stmt], skipped: Container[ast.AST] = ()
) -> Iterator[tuple[ast.expr | ast.stmt, ast.AST]]:
    pending: list[ast.AST] = list(reversed(statements))
    while pending:
        if (node := pending.pop()) in skipped:
            continue
        if isinstance(node, ast.expr | ast.stmt):
            yield from ((node, variant) for variant in _variants(node))
        if isinstance(node, ast.If | ast.While | ast.IfExp) and not isinstance(node.test, ast.Compare):
            yield node.test, ast.UnaryOp(ast.Not(), node.test)
        # The wording of a message is not behaviour, and an annotation is not run.
        if not isinstance(node, ast.Raise | ast.JoinedStr | ast.Assert | ast.arg):
            annotations = [getattr(node, name, None) for name in ("annotation", "returns")]
            pending += reversed([child for child in ast.iter_child_nodes(node) if child not in annotations])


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


def _splice(file: File, node: ast.expr | ast.stmt, replacement: ast.AST) -> File:
    """Replace one node's text, and keep the rest of the file as it is."""
    encoding, _ = tokenize.detect_encoding(io.BytesIO(file.data).readline)
    lines = file.data.decode(encoding).encode().splitlines(keepends=True)  # columns count UTF-8 bytes
    assert node.end_lineno and node.end_col_offset is not None
    text = ast.unparse(replacement)
    if isinstance(replacement, ast.BinOp | ast.BoolOp | ast.UnaryOp | ast.Compare | ast.IfExp):
        text = f"({text})"
    before = b"".join(lines[: node.lineno - 1]) + lines[node.lineno - 1][: node.col_offset]
    after = lines[node.end_lineno - 1][node.end_col_offset :] + b"".join(lines[node.end_lineno :])
    return File((before.decode() + text + after.decode()).encode(encoding, "backslashreplace"), file.mode)
