"""The commands that put a question to runs: whatif, compare and calibrate."""

from typing import Annotated

import typer

from harness.console import AsJson, VaultOption, say, say_json, table
from runner.cli.run import RunArgument


def whatif(
    run: RunArgument = "latest",
    calls: Annotated[int | None, typer.Option(metavar="N", help="Calls for each cell.")] = None,
    seconds: Annotated[float | None, typer.Option(metavar="N", help="Working time for each cell.")] = None,
    cost: Annotated[float | None, typer.Option(metavar="N", help="Cost for each cell.")] = None,
    vault: VaultOption = None,
    as_json: AsJson = False,
) -> None:
    """Say what a run would have scored under another limit. The other limits stay in force.

    \b
    Example:
      runner whatif latest --calls 20
    """
    import runner
    from runner.report.words import budget, percent

    found = runner.whatif(run, calls, seconds, cost, vault)
    if as_json:
        return say_json(found)
    rows = [
        [
            name,
            a.was_solved,
            a.solved,
            a.failed,
            a.undetermined,
            " to ".join(dict.fromkeys(map(percent, a.bounds))),
        ]
        for name, a in found.arms.items()
    ]
    say(f"With {budget(found.budget)} for each cell:\n")
    say(table(["arm", "was solved", "solved", "failed", "undetermined", "rate"], rows) + "\n")
    for cell in found.cells:
        if cell.status != cell.was:
            say(f"{cell.arm}/{cell.task}/{cell.repeat}: {cell.was} -> {cell.status} ({cell.why})")
    say(found.assumption)


def compare(
    first: Annotated[str, typer.Argument(metavar="RUN[:ARM]")],
    second: Annotated[str, typer.Argument(metavar="RUN[:ARM]")],
    as_json: AsJson = False,
) -> None:
    """Pair arms of two runs, as first minus second. Exits 4 if their task sets or budgets differ.

    \b
    Example:
      runner compare runs/new:seat runs/old:seat
    """
    from runner.report import terminal
    from runner.results import across

    found = across.compare(first, second)
    if as_json:
        say_json(found)
    else:
        say(f"{terminal.rates(found.arms)}\n\n{terminal.comparisons(found.comparisons)}\n")
        if found.left_out:
            say(f"Left out, because only one of the runs has them: {', '.join(found.left_out)}.")
        say("Exploratory: arms of different runs are not interleaved, so the provider may have changed too.")
    raise typer.Exit(0 if found.complete else 3)


def calibrate(
    run: RunArgument = "latest",
    arm: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Default: all but the controls.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Rank a run's tasks from easiest to hardest. Those that tell arms nothing are marked.

    \b
    Example:
      runner calibrate latest
    """
    import runner
    from runner.report.words import number, percent
    from runner.results import across

    found = across.calibrate(runner.read(run), tuple(arm or ()))
    if as_json:
        return say_json(found)
    rows = [
        [t.task, t.family, f"{t.solved}/{t.scored}", percent(t.rate), number(t.calls), t.mark or ""]
        for t in found.tasks
    ]
    say(table(["task", "family", "solved", "rate", "calls", "mark"], rows))
    ceiling, floor = (sum(task.mark == mark for task in found.tasks) for mark in ("ceiling", "floor"))
    say(
        f"\nFor {', '.join(found.arms)}: {ceiling} always solved (ceiling), "
        f"{floor} never (floor). `sealer derive` drops tasks."
    )
