"""`sealer import` and `sealer export`."""

from collections import Counter
from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from harness.console import AsJson, SandboxOption, VaultOption, new_app, option, progress, say, say_json, warn
from sealer.cli.check import SetArgument
from sealer.cli.edit import FolderArgument
from sealer.cli.models import BaseUrl, KeyEnv, model_spec

if TYPE_CHECKING:
    from sealer.formats.importing import Imported

SetOut = Annotated[Path, option("Where", "The folder of the set; it may exist.", "--out", metavar="DIR")]
NewOut = Annotated[Path, option("Where", "A new or empty folder.", "--out", metavar="DIR")]

importers = new_app("Make tasks from git history or from HumanEvalFix.")
exporters = new_app("Write a set as Harbor tasks, or write only its public halves.")


@importers.command()
def git(
    repo: Annotated[Path, typer.Argument(metavar="REPO", help="A clone on this machine.")],
    commits: Annotated[list[str], typer.Argument(metavar="COMMIT...", help="Commits, or ranges to scan.")],
    out: SetOut,
    requirement: Annotated[
        list[str] | None, typer.Option(metavar="PACKAGE", help="What the tests need installed; repeatable.")
    ] = None,
    model: Annotated[
        str | None, option("Model", "It writes the draft issues.", metavar="PROVIDER/NAME")
    ] = None,
    base_url: BaseUrl = None,
    key_env: KeyEnv = None,
    sandbox: SandboxOption = None,
    as_json: AsJson = False,
) -> None:
    """Make a task of each bug-fix commit. Its tests must fail before it and pass after it.

    \b
    Example:
      sealer import git ~/src/mylib 3fa9c1d v2.0..v2.1 --out mylib-fixes/ --requirement attrs==25.3.0
    """
    from sealer.formats.commits import import_commits

    spec = model_spec(model, base_url, key_env) if model else None
    with progress("importing") as advance:
        tasks, named = import_commits(repo, commits, out, tuple(requirement or ()), spec, sandbox, advance)
    if any(task.status == "imported" for task in tasks):
        warn("The issues are drafts that may state the fix. Check each, then remove `draft` from task.toml.")
    _report(out, tasks, named, as_json)


@importers.command()
def humanevalfix(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The Python tasks, as JSON Lines.")],
    out: SetOut,
    sandbox: SandboxOption = None,
    as_json: AsJson = False,
) -> None:
    """Make a task of each buggy function of HumanEvalFix.

    \b
    Example:
      sealer import humanevalfix humanevalfix-python.jsonl --out humanevalfix/
    """
    from sealer.formats.humanevalfix import import_humanevalfix

    with progress("importing") as advance:
        tasks = import_humanevalfix(file, out, sandbox, advance)
    _report(out, tasks, {task.id for task in tasks}, as_json)


def _report(out: Path, tasks: "list[Imported]", expected: Collection[str], as_json: bool) -> None:
    count = Counter(task.status for task in tasks)
    if as_json:
        say_json({"set": out, "tasks": tasks})
    else:
        for task in tasks:
            if task.reason:
                say(f"{task.id}: {task.status}: {task.reason}")
        with_wrong = sum(task.wrong_fixes > 0 for task in tasks)
        say(
            f"{out}: {count['imported']} imported ({with_wrong} with a generated wrong fix), "
            f"{count['exists']} there already, {count['skipped']} skipped."
            + (f" Run the command again for the {count['void']} that got no issue." if count["void"] else "")
        )
    missed = any(task.status == "skipped" and task.id in expected for task in tasks)
    raise typer.Exit(3 if count["void"] else 1 if missed or count["skipped"] == len(tasks) else 0)


@exporters.command()
def harbor(
    taskset: FolderArgument, out: NewOut, sandbox: SandboxOption = None, as_json: AsJson = False
) -> None:
    """Write a set as Harbor tasks. They hold the hidden tests and the reference fix.

    \b
    Example:
      sealer export harbor fix6-v1 --out harbor-tasks/
    """
    from sealer.formats.harbor import export_harbor
    from sealer.source import find, load_set

    folder = find(taskset)
    with progress("validating") as advance:
        ids = export_harbor(load_set(folder), folder, out, sandbox, advance)
    note = f"Wrote {len(ids)} Harbor tasks to {out}. They hold the hidden tests and the reference fixes."
    say_json({"path": out, "tasks": ids}) if as_json else say(note)


@exporters.command()
def public(taskset: SetArgument, out: NewOut, vault: VaultOption = None, as_json: AsJson = False) -> None:
    """Write each task's repo and issue, to make patches elsewhere. tasks.jsonl lists them.

    \b
    Example:
      sealer export public holdout --vault ssh://bench@sealed.example --out public/
    """
    from sealer.formats.public import INDEX, export_public

    ids = export_public(taskset, out, vault)
    note = f"Wrote the public halves of {len(ids)} tasks. {out / INDEX} lists them."
    say_json({"path": out, "tasks": ids}) if as_json else say(note)
