"""`sealer validate` and `sealer grade`."""

from typing import TYPE_CHECKING, Annotated

import typer

from harness.console import AsJson, SandboxOption, progress, say, say_json, table

if TYPE_CHECKING:
    from sealer.validate import SetReport

SetArgument = Annotated[str, typer.Argument(metavar="SET", help="A folder, or a shipped or sealed set.")]


def validate(
    taskset: SetArgument,
    task: Annotated[list[str] | None, typer.Option(metavar="ID", help="Only this task; repeatable.")] = None,
    mutants: Annotated[
        bool,
        typer.Option("--mutants", help="Also measure the hidden tests with mutants of the reference fix."),
    ] = False,
    sandbox: SandboxOption = None,
    as_json: AsJson = False,
) -> None:
    """Prove that each task is sound.

    \b
    Example:
      sealer validate fix6-v1
    """
    from sealer.source import find, load_set
    from sealer.validate import sandbox_for, validate_set

    folder = find(taskset)
    loaded = load_set(folder, task)
    with progress("validating") as advance:
        report = validate_set(sandbox_for(loaded.settings, sandbox, folder), loaded, advance, mutants)
    say_json(report) if as_json else say(describe(report))
    raise typer.Exit(0 if report.valid else 1)


def describe(report: "SetReport") -> str:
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
        lines += [f"{task.id}: warning: {warning}" for warning in task.warnings]
    if total := sum(found.total for found in measured):
        caught = sum(found.caught for found in measured)
        lines.append(f"The hidden tests catch {caught} of {total} mutants ({caught / total:.1%}).")
    valid = sum(task.valid for task in report.tasks)
    lines.append(
        f"{report.name}: {valid} of {len(report.tasks)} tasks are valid (sandbox: {report.sandbox})."
    )
    return "\n".join(lines)


def grade() -> None:
    """Grade one submission."""
