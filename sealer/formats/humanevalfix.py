"""Import HumanEvalFix: each buggy function becomes a one-file repo."""

import ast
import json
from functools import partial
from pathlib import Path
from typing import Annotated

from pydantic import ConfigDict, StringConstraints

from harness.console import Advance
from harness.errors import CheckError, InputError
from harness.files import read_text
from harness.records import Record, Text, parse
from harness.sandbox import SandboxSpec
from harness.syntax import functions, parse_python
from harness.tree import File, Tree
from sealer.authoring.edit import revised
from sealer.authoring.shelf import FolderShelf, slug
from sealer.formats.importing import Candidate, Imported, finish, import_all
from sealer.grading.rubric import Rubric
from sealer.grading.testrun import run_tests
from sealer.source import MAX_TASKS, REFERENCE, Source, TaskSettings
from sealer.validate import sandbox_for

TIMEOUT = 5

_MODULE, _VISIBLE, _HIDDEN = "solution.py", "tests/test_examples.py", "tests/test_solution.py"
_SYMPTOMS = {"infinite loop": "never returns", "stackoverflow": "overflows the stack"}


class _Row(Record):
    model_config = ConfigDict(extra="ignore")

    task_id: Annotated[Text, StringConstraints(pattern=r"(?i)^python/\w{1,50}$")]
    entry_point: Text
    prompt: Text
    buggy_solution: Text
    canonical_solution: Text
    test: Text
    example_test: Text | None = None
    bug_type: Text | None = None
    failure_symptoms: Text | None = None


def import_humanevalfix(
    file: Path, out: Path, sandbox: str | None = None, advance: Advance | None = None
) -> list[Imported]:
    rows, shelf = _read(file), FolderShelf(out)
    spec = sandbox_for(shelf.settings, sandbox, out)
    candidates = [Candidate(id, _origin(row), partial(_task, spec, id, row)) for id, row in rows.items()]
    return import_all(shelf, candidates, advance)


def _read(file: Path) -> dict[str, _Row]:
    rows: dict[str, _Row] = {}
    for number, line in enumerate(read_text(file).split("\n"), 1):
        if not line.strip():
            continue
        where = f"{file}, line {number}"
        try:
            data = json.loads(line)
        except (ValueError, RecursionError):
            data = None
        if not isinstance(data, dict):
            raise InputError(f"{where}: not a JSON object. The file must be JSON Lines, one task on a line.")
        row = parse(_Row, data, where)
        if rows.setdefault(slug(row.task_id), row) != row:
            raise InputError(f"{where}: a second, different {row.task_id}. Remove one.")
    if not 0 < len(rows) <= MAX_TASKS:
        raise InputError(f"{file} holds {len(rows):,} tasks, and a set needs 1 to {MAX_TASKS:,}.")
    return rows


def _origin(row: _Row) -> str:
    return f"HumanEvalFix {row.task_id}"


def _task(spec: SandboxSpec, id: str, row: _Row) -> Source:
    prompt = row.prompt.lstrip("\n")
    fixed = File((prompt + row.canonical_solution).encode())
    if not (module := parse_python(fixed)):
        raise CheckError("its canonical solution is not valid Python")
    defined = {name for name, _ in functions(module)}
    files = {_MODULE: prompt + row.buggy_solution}
    if not (hidden := _test_file(row.test, "test_solution", defined)):
        raise CheckError("its test is not Python that ends in a call of `check`")
    # Some examples are the whole of the tests, and one is not Python but has the solution pasted into it.
    visible = _test_file(row.example_test or "", "test_examples", defined)
    if visible and (row.example_test or "").split() != row.test.split():
        files[_VISIBLE] = visible
    symptom = _SYMPTOMS.get(row.failure_symptoms or "", "gives wrong results")
    source = Source(
        id=id,
        settings=TaskSettings(
            family=slug(row.bug_type or "")[:50] or "imported", source=_origin(row), timeout=TIMEOUT
        ),
        issue=f"`{row.entry_point}` in {_MODULE} {symptom} for some inputs. Make it match its docstring.",
        repo=Tree.of(files),
        hidden=Tree.of({_HIDDEN: hidden}),
        fixes={REFERENCE: {_MODULE: fixed}},
    )
    run = run_tests(spec, source, source.fixed().changed(source.hidden))
    if any(id.startswith(_VISIBLE) for id in run.failed):
        source = revised(source, repo=source.repo.changed({_VISIBLE: None}))  # wrong examples would mislead
    return finish(spec, source, Rubric.of(source, run))


def _test_file(text: str, name: str, defined: set[str]) -> str | None:
    """The closing call of `check` moves into a test. None if there is no such call."""
    module = parse_python(File(text.encode()))
    match module and module.body[-1:]:
        case [ast.Expr(value=ast.Call() as call)] if module:
            # `import *` would let a submission replace the `abs` or `all` that a check relies on.
            used = sorted(defined & {node.id for node in ast.walk(module) if isinstance(node, ast.Name)})
            checks = b"".join(text.encode().splitlines(keepends=True)[: call.lineno - 1]).decode().strip()
            head = f"import random\n\nfrom solution import {', '.join(used)}"
            return f"{head}\n\n\n{checks}\n\n\ndef {name}():\n    random.seed(0)\n    {ast.unparse(call)}\n"
    return None
