"""`sealer validate` and `sealer grade`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from harness.console import AsJson, SandboxOption, VaultOption, option, progress, say, say_json, table
from harness.errors import InputError

if TYPE_CHECKING:
    from sealer.validate import SetReport
    from sealer.verdict import Grading

SetArgument = Annotated[str, typer.Argument(metavar="SET", help="A folder, or a shipped or sealed set.")]
LocalOption = Annotated[str | None, option("Where", "Default: the local vault.", "--vault", metavar="DIR")]


def validate(
    taskset: SetArgument,
    task: Annotated[list[str] | None, typer.Option(metavar="ID", help="Only this task; repeatable.")] = None,
    mutants: Annotated[
        bool,
        typer.Option("--mutants", help="Also measure the hidden tests with mutants of the reference fix."),
    ] = False,
    vault: LocalOption = None,
    sandbox: SandboxOption = None,
    as_json: AsJson = False,
) -> None:
    """Prove that each task is sound.

    \b
    Example:
      sealer validate fix6-v1
    """
    from sealer.validate import sandbox_for, validate_set
    from sealer.vault import whole_set

    loaded, folder = whole_set(taskset, vault, task)
    with progress("validating") as advance:
        report = validate_set(sandbox_for(loaded.settings, sandbox, folder), loaded, advance, mutants)
    say_json(report) if as_json else say(describe(report))
    raise typer.Exit(0 if report.valid else 1)


def describe(report: "SetReport") -> str:
    from sealer.validate import grouped_warnings

    marks = {True: "ok", False: "FAIL", None: "-"}
    rows = [[task.id, *(marks[held] for held in task.checks.values())] for task in report.tasks]
    headings = ["task", *report.tasks[0].checks]
    measured = [task.mutants for task in report.tasks if task.mutants]
    if measured:
        headings.append("mutants caught")
        for row, task in zip(rows, report.tasks, strict=True):
            row.append(f"{task.mutants.caught}/{task.mutants.total}" if task.mutants else "-")
    lines = [table(headings, rows), ""]
    for task in report.tasks:
        for diff in task.mutants.survivors if task.mutants else ():
            lines += [f"{task.id}: the hidden tests do not catch this mutant:", diff[diff.index("--- ") :]]
        lines += [f"{task.id}: {problem}" for problem in task.problems]
    lines += [f"warning: {warning}" for warning in grouped_warnings(report.tasks)]
    if total := sum(found.total for found in measured):
        caught = sum(found.caught for found in measured)
        lines.append(f"The hidden tests catch {caught} of {total} mutants ({caught / total:.1%}).")
    valid = sum(task.valid for task in report.tasks)
    lines.append(
        f"{report.name}: {valid} of {len(report.tasks)} tasks are valid (sandbox: {report.sandbox})."
    )
    return "\n".join(lines)


def grade(
    taskset: SetArgument,
    task: Annotated[str, typer.Argument(metavar="TASK")],
    worktree: Annotated[
        Path | None, typer.Option(exists=True, file_okay=False, metavar="DIR", help="The fixed repo.")
    ] = None,
    patch: Annotated[
        Path | None,
        typer.Option(exists=True, dir_okay=False, metavar="FILE", help="A diff against the repo."),
    ] = None,
    details: Annotated[
        bool, typer.Option("--details", help="Say which tests failed. The set must be a folder.")
    ] = False,
    vault: VaultOption = None,
    sandbox: SandboxOption = None,
    as_json: AsJson = False,
) -> None:
    """Grade one submission. Exits 0 if it is solved, 1 if it failed, and 3 if nothing is known.

    \b
    Example:
      sealer grade fix6-v1 slug-links --patch mine.patch --details
    """
    from sealer.submission import grade_submission

    submission = worktree or patch
    if not submission or (worktree and patch):
        raise InputError("Give one of --worktree DIR and --patch FILE.")
    grading = grade_submission(taskset, task, submission, vault, sandbox)
    verdict = grading.verdict
    details = details or verdict.reason in ("bad_submission", "infrastructure")
    if as_json:
        say_json(verdict.model_dump() | (grading.model_dump(exclude={"verdict"}) if details else {}))
    else:
        say(describe_grading(grading, details))
    raise typer.Exit({"solved": 0, "failed": 1, "void": 3}[verdict.status])


def describe_grading(grading: "Grading", details: bool) -> str:
    verdict = grading.verdict
    counts = [f"{verdict.passed} of {verdict.required} required tests passed"] if verdict.required else []
    lines = [f"{verdict.status} ({'; '.join([verdict.reason, *counts, *verdict.flags])})"]
    if details:
        lines += [f"\n--- {id}\n{why}" for id, why in grading.failures.items()]
        lines += [f"\n--- output\n{grading.output}"] if grading.output else []
    return "\n".join(lines)
