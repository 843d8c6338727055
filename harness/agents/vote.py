"""Choose among independent attempts: of those that pass the visible tests, the commonest syntax tree."""

import ast
from collections import Counter
from collections.abc import Sequence

from harness.errors import SandboxError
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
            passing = [i for i, tree in enumerate(trees) if _passes(tree, task, spec, budget)]
            shapes = {i: _shape(task.repo, trees[i]) for i in passing or range(len(trees))}
            counts = Counter(shapes.values())
            winner = ballots[max(shapes, key=lambda i: counts[shapes[i]])]
        except SandboxError as error:
            return winner.model_copy(update={"void": str(error), "others": tuple(ballots[:-1])})
    return winner.model_copy(update={"others": tuple(b for b in ballots if b is not winner)})


def _passes(tree: Tree, task: Task, spec: SandboxSpec, budget: Budget) -> bool:
    """The visible tests as the task has them, whatever the attempt made of them."""
    originals = {path: task.repo.get(path) for path in (*tree, *task.repo) if looks_like_test(path)}
    with sandbox(spec).open() as box:
        outcome = box.run(
            tree.changed(originals), "python -m pytest -q", budget.command_seconds, task.pythonpath
        )
    return outcome.status == 0


def _shape(repo: Tree, tree: Tree) -> frozenset[tuple[str, str | None]]:
    """The change, less comments, layout and tests."""
    changed = {path: file for path, file in repo.changes_to(tree).items() if not looks_like_test(path)}
    shapes = {path: _syntax(path, file) for path, file in changed.items()}
    return frozenset(item for item in shapes.items() if item[1] != _syntax(item[0], repo.get(item[0])))


def _syntax(path: str, file: File | None) -> str | None:
    if file is None:
        return None
    module = parse_python(file) if path.endswith(".py") else None
    return ast.dump(module) if module else file.sha
