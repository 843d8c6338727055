"""The commands that edit tasks and sets: new, checkout, fix and derive."""

from pathlib import Path
from typing import Annotated

import typer

from harness.console import AsJson, SandboxOption, option, progress, say, say_json, warn
from harness.errors import InputError
from sealer.cli.check import LocalOption, SetArgument

FolderArgument = Annotated[str, typer.Argument(metavar="SET", help="A folder, or a shipped set.")]
TaskArgument = Annotated[str, typer.Argument(metavar="TASK")]
OutOption = Annotated[Path | None, option("Where", "The folder of the set.", "--out", metavar="DIR")]
IntoOption = Annotated[
    str | None, option("Where", "In place of --out: a set in the vault.", "--into", metavar="NAME")
]


def one_place(out: Path | None, into: str | None) -> None:
    if bool(out) == bool(into):
        raise InputError(
            "Say where the tasks go, with one of --out DIR and --into NAME (a set in the vault)."
        )


def new(
    folder: Annotated[Path, typer.Argument(metavar="SET_FOLDER")],
    id: Annotated[str, typer.Argument(metavar="ID")],
    family: Annotated[
        str, typer.Option(help="diagnosis, constraint, recovery or another word.")
    ] = "diagnosis",
    as_json: AsJson = False,
) -> None:
    """Add a small valid task to edit, and make the set if it is new.

    \b
    Example:
      sealer new mine/ last-page
    """
    from sealer.authoring.edit import new_task

    path = new_task(folder, id, family)
    if as_json:
        return say_json({"path": path})
    say(f"Made {path}. Edit issue.md, repo/ and hidden/; `sealer checkout` and `sealer fix` make fixes.")


def checkout(
    taskset: FolderArgument,
    task: TaskArgument,
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new or empty folder.")],
    fix: Annotated[str | None, typer.Option(metavar="NAME", help="Apply this fix to the copy.")] = None,
    as_json: AsJson = False,
) -> None:
    """Copy a task's repo out, to edit it into a fix.

    \b
    Example:
      sealer checkout mine/ last-page --out /tmp/edit --fix reference
    """
    from sealer.authoring.edit import checkout

    checkout(taskset, task, out, fix)
    say_json({"path": out}) if as_json else say(f"Copied the repo to {out}. `sealer fix` saves your edits.")


def fix(
    taskset: FolderArgument,
    task: TaskArgument,
    name: Annotated[str, typer.Argument(metavar="NAME", help="reference, wrong-NAME or right-NAME.")],
    worktree: Annotated[
        Path, typer.Option(exists=True, file_okay=False, metavar="DIR", help="An edited copy of the repo.")
    ],
    replace: Annotated[bool, typer.Option("--replace", help="Overwrite a fix of this name.")] = False,
    as_json: AsJson = False,
) -> None:
    """Save an edited copy of a task's repo as one of its fixes.

    \b
    Example:
      sealer fix mine/ last-page wrong-add-one --worktree /tmp/edit
    """
    from sealer.authoring.edit import save_fix

    saved = save_fix(taskset, task, name, worktree, replace)
    for path, why in saved.left_out.items():
        warn(f"warning: left out {path}: {why}")
    say_json(saved) if as_json else say(f"Saved {saved.path}, which changes {', '.join(saved.changed)}.")


def derive(
    taskset: SetArgument,
    out: OutOption = None,
    into: IntoOption = None,
    drop: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="Leave a task out; repeatable.")
    ] = None,
    add: Annotated[
        list[str] | None, typer.Option(metavar="SET[:ID]", help="Add a set, or one task of it; repeatable.")
    ] = None,
    split: Annotated[
        bool, typer.Option("--split", help="Make two sets, NAME-tune and NAME-holdout.")
    ] = False,
    unseal: Annotated[bool, typer.Option("--unseal", help="Let sealed tasks go to a folder.")] = False,
    vault: LocalOption = None,
    sandbox: SandboxOption = None,
    as_json: AsJson = False,
) -> None:
    """Make a new set from others. Drop and add tasks, or split a set into tune and holdout halves.

    \b
    Examples:
      sealer derive mine/ --drop too-easy --add fresh/ --out mine-v2/
      sealer derive pool --split --into pool
    """
    from sealer.authoring.derive import combine, pick, to_folder, to_vault

    one_place(out, into)
    base, *others = (pick(name, vault, unseal or not out) for name in (taskset, *(add or ())))
    combined = combine(base, drop or (), others)
    with progress("validating") as advance:
        if out:
            made = to_folder(combined, out, split)
        else:
            made = to_vault(combined, str(into), split, vault, sandbox, advance)
    if as_json:
        return say_json({"sets": made})
    for part in made:
        say(f"Made {part.set} from {', '.join(part.tasks)} ({len(part.tasks)} in all).")
