"""Choose among independent attempts: of those that pass the visible tests, the commonest syntax tree."""

import ast
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import PurePosixPath

from harness.errors import InputError, SandboxError
from harness.events import Attempt
from harness.sandbox import SandboxSpec, sandbox
from harness.syntax import looks_like_test, parse_python
from harness.task import Task
from harness.tool import Budget
from harness.tree import File, Tree


def elect(ballots: Sequence[Attempt], task: Task, spec: SandboxSpec, budget: Budget) -> Attempt:
    """The winner, carrying the others so that their cost counts. Ties go to the first."""
    winner = ballots[-1]
    if not winner.void:
        trees = [ballot.final(task.repo) for ballot in ballots]
        try:
            distinct = {tree.digest: tree for tree in trees}
            passes = {key: _passes(tree, task, spec, budget) for key, tree in distinct.items()}
            passing = [i for i, tree in enumerate(trees) if passes[tree.digest]]
            shapes = {i: _shape(task.repo, trees[i]) for i in passing or range(len(trees))}
            counts = Counter(shapes.values())
            winner = ballots[max(shapes, key=lambda i: counts[shapes[i]])]
        except SandboxError as error:
            return winner.model_copy(update={"void": str(error), "others": tuple(ballots[:-1])})
    return winner.model_copy(update={"others": tuple(b for b in ballots if b is not winner)})


def _passes(tree: Tree, task: Task, spec: SandboxSpec, budget: Budget) -> bool:
    """The visible tests as the task has them, whatever the attempt made of them."""
    originals = {path: task.repo.get(path) for path in (*tree, *task.repo) if looks_like_test(path)}
    try:
        tree = tree.changed(originals)
    except InputError:  # the attempt made room for itself by deleting them
        return False
    with sandbox(spec).open() as box:
        return box.run(tree, "python -m pytest -q", budget.command_seconds, task.pythonpath).status == 0


def _shape(repo: Tree, tree: Tree) -> frozenset[tuple[str, str | None]]:
    """The change, less comments, layout, tests, and scratch files: new ones that no edited file names."""
    changed = {
        path: shape
        for path, file in repo.changes_to(tree).items()
        if not looks_like_test(path) and (shape := _syntax(path, file)) != _syntax(path, repo.get(path))
    }
    edited = [tree[path].data for path in changed if path in repo and path in tree]
    words = {word for data in edited for word in re.findall(r"[\w-]+", data.decode(errors="replace"))}
    return frozenset(
        (path, shape)
        for path, shape in changed.items()
        if path in repo or not edited or words & set(PurePosixPath(path).with_suffix("").parts)
    )


def _syntax(path: str, file: File | None) -> str | None:
    if file is None:
        return None
    module = parse_python(file) if path.endswith(".py") else None
    return file.mode + (ast.dump(module) if module else file.sha)
