"""The commands that write to a run: eval, next, resume and regrade; and verify."""

import os
import shlex
import signal
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from harness.console import AsJson, SandboxOption, VaultOption, option, say, say_json, table, warn
from harness.errors import FixsealError

if TYPE_CHECKING:
    from runner.results.result import Result
    from runner.runs.evaluate import DryRun


RunArgument = Annotated[str, typer.Argument(metavar="RUN", help="A run's folder, or `latest`.")]
ConfigOption = Annotated[
    Path | None,
    option("What to run", "The experiment's file. Default: runner.toml.", "--config", "-c", metavar="FILE"),
]
ModelOption = Annotated[str | None, option("Model", "Default: FIXSEAL_MODEL.", metavar="PROVIDER/NAME")]
BaseUrlOption = Annotated[str | None, option("Model", "A compatible server.", metavar="URL")]
MaxCostOption = Annotated[
    float | None, option("Budget", "Start no cell once the run has cost this.", metavar="N")
]
OutOption = Annotated[Path | None, option("Where", "Default: a new folder under runs/.", metavar="RUN")]
JobsOption = Annotated[
    int | None, option("Where", "Cells in flight. Default: 16; for Ollama, 1.", "--jobs", "-j", metavar="N")
]
ClusterOption = Annotated[
    str | None, option("Where", "A Dask scheduler for the attempts.", metavar="ADDRESS")
]


def evaluate(
    seat: Annotated[bool, option("What to run", "The full agent.", "--seat")] = False,
    bare: Annotated[bool, option("What to run", "The model with a plain prompt.", "--bare")] = False,
    arm: Annotated[
        list[str] | None,
        option("What to run", "An arm of the file, or a control; repeatable.", metavar="NAME"),
    ] = None,
    predictions: Annotated[
        list[Path] | None,
        option("What to run", "SWE-bench predictions as an arm; one for each repeat.", metavar="FILE"),
    ] = None,
    taskset: Annotated[
        str | None,
        option("What to run", "A folder, or a shipped or sealed set. Default: fix6-v1.", metavar="SET"),
    ] = None,
    task: Annotated[
        list[str] | None, option("What to run", "Only this task; repeatable.", metavar="ID")
    ] = None,
    repeats: Annotated[
        int | None, option("What to run", "Repeats of each task.", "--repeats", "-k", metavar="N")
    ] = None,
    config: ConfigOption = None,
    explore: Annotated[
        bool, option("What to run", "Run outside the preregistered plan.", "--explore")
    ] = False,
    dry_run: Annotated[
        bool, option("What to run", "Check and show the plan; call no model.", "--dry-run")
    ] = False,
    model: ModelOption = None,
    base_url: BaseUrlOption = None,
    calls: Annotated[int | None, option("Budget", "Calls for each cell. Default: 40.", metavar="N")] = None,
    seconds: Annotated[
        float | None, option("Budget", "Working time for each cell. Default: 600.", metavar="N")
    ] = None,
    cost: Annotated[float | None, option("Budget", "Cost for each cell.", metavar="N")] = None,
    max_cost: MaxCostOption = None,
    out: OutOption = None,
    jobs: JobsOption = None,
    cluster: ClusterOption = None,
    sandbox: SandboxOption = None,
    vault: VaultOption = None,
    as_json: AsJson = False,
) -> None:
    """Run arms on a task set, and compare them.

    With no arm named, it runs the plan's arms, else the file's, else seat and bare if there is a
    model, else the controls.

    \b
    Examples:
      runner eval
      runner eval --seat --bare --model deepseek/NAME -k 2
      runner eval --bare --model openai/NAME --base-url http://localhost:8080/v1
    """
    import runner

    arms = [*["seat"] * seat, *(arm or ()), *["bare"] * bare]
    what = {"config": config, "taskset": taskset, "tasks": task or (), "predictions": predictions or ()}
    how = {"model": model, "base_url": base_url, "repeats": repeats, "explore": explore}
    budget = {"calls": calls, "seconds": seconds, "cost": cost, "max_cost": max_cost}
    where = {"out": out, "jobs": jobs, "cluster": cluster, "sandbox": sandbox, "vault": vault}
    options: dict[str, Any] = {**what, **how, **budget, **where}
    if dry_run:
        found = runner.dry_run(*arms, **options)
        return say_json(found) if as_json else say(_describe(found))
    _finish(lambda: runner.evaluate(*arms, **options), as_json)


def next_batch(
    run: RunArgument = "latest",
    config: ConfigOption = None,
    base_url: BaseUrlOption = None,
    max_cost: MaxCostOption = None,
    out: OutOption = None,
    jobs: JobsOption = None,
    cluster: ClusterOption = None,
    sandbox: SandboxOption = None,
    vault: VaultOption = None,
    as_json: AsJson = False,
) -> None:
    """Run a preregistered plan's next batch, after CONTINUE.

    \b
    Example:
      runner next latest
    """
    import runner

    what: dict[str, Any] = {"config": config, "base_url": base_url, "max_cost": max_cost, "out": out}
    where: dict[str, Any] = {"jobs": jobs, "cluster": cluster, "sandbox": sandbox, "vault": vault}
    _finish(lambda: runner.next_batch(run, **what, **where), as_json)


def resume(
    run: RunArgument = "latest",
    config: ConfigOption = None,
    taskset: Annotated[
        str | None, option("What to run", "The set's folder, if it has moved.", metavar="SET")
    ] = None,
    model: ModelOption = None,
    base_url: BaseUrlOption = None,
    max_cost: MaxCostOption = None,
    jobs: JobsOption = None,
    cluster: ClusterOption = None,
    sandbox: SandboxOption = None,
    vault: VaultOption = None,
    as_json: AsJson = False,
) -> None:
    """Finish a run's void and missing cells. Exits 4 if its prompts, model or task set have changed.

    \b
    Example:
      runner resume latest --jobs 4
    """
    import runner

    what: dict[str, Any] = {"config": config, "taskset": taskset, "model": model, "base_url": base_url}
    where: dict[str, Any] = {"jobs": jobs, "cluster": cluster, "sandbox": sandbox, "vault": vault}
    _finish(lambda: runner.resume(run, **what, **where, max_cost=max_cost), as_json)


def regrade(
    runs: Annotated[list[str], typer.Argument(metavar="RUN...")],
    taskset: Annotated[
        str | None, typer.Option(metavar="SET", help="Default: the newest form of the run's set.")
    ] = None,
    reason: Annotated[str, typer.Option(help="Why. Default: the reason of the new version.")] = "",
    drop: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="Drop this task from every arm; repeatable.")
    ] = None,
    sandbox: SandboxOption = None,
    vault: VaultOption = None,
    as_json: AsJson = False,
) -> None:
    """Grade stored trees again, or drop a faulty task. The old verdicts stay.

    \b
    Examples:
      runner regrade runs/* --reason "test_dates was too strict"
      runner regrade latest --drop slug-links --reason "the issue is ambiguous"
    """
    import runner
    from runner.report.terminal import result_text
    from runner.store import find_run

    results, refusals = [], []
    for folder in {(path := find_run(run)).resolve(): path for run in runs}.values():
        try:
            results.append(runner.regrade(folder, taskset, reason, drop or (), vault, sandbox))
        except FixsealError as error:  # the other runs are still corrected
            warn(f"error: {folder}: {error}")
            refusals.append(error.status)
        else:
            if not as_json:
                say("\n" * (len(results) > 1) + result_text(results[-1]))
    if as_json and results:
        say_json(results[0] if len(runs) == 1 else results)
    raise typer.Exit(max(refusals, default=0 if all(result.complete for result in results) else 3))


def verify(run: RunArgument = "latest", vault: VaultOption = None, as_json: AsJson = False) -> None:
    """Check a run's digests, cells, lock and statistics.

    It also checks the run against the ledger, if that can be reached.

    \b
    Example:
      runner verify latest
    """
    import runner

    found = runner.verify(run, vault)
    if as_json:
        say_json(found)
    else:
        sound = "The run is intact" + ("." if found.complete else ", and incomplete.")
        say(
            "\n".join(
                [
                    *found.problems,
                    sound if found.ok else "The run does not verify.",
                    f"Ledger: {found.ledger}",
                ]
            )
        )
    raise typer.Exit(4 if not found.ok else 0 if found.complete else 3)


def _finish(work: Callable[[], "Result"], as_json: bool) -> None:
    from runner.report.terminal import result_text
    from runner.runs.session import Interrupted

    for number in signal.SIGINT, signal.SIGTERM:  # a script's background job starts with SIGINT ignored
        signal.signal(number, signal.default_int_handler)
    try:
        result = work()
    except Interrupted as stop:
        warn(
            "\nStopped. Finished attempts are saved. Go on with: "
            f"runner resume {shlex.quote(str(stop.folder))}"
        )
        os._exit(130)  # a thread may still be waiting for a model. Sandboxes end with this process.
    if as_json:
        say_json(result)
        for line in result.warnings:
            warn(f"warning: {line}")
        if not result.complete:
            warn(f"The run is incomplete. Finish it with: runner resume {shlex.quote(str(result.folder))}")
    else:
        say(result_text(result))
    raise typer.Exit(0 if result.complete else 3)


def _describe(found: "DryRun") -> str:
    from harness.records import several
    from runner.report import words

    rows = [
        [name, arm.agent.kind, arm.model.name if arm.model else "-", arm.repeats, ", ".join(arm.marks)]
        for name, arm in found.plan.arms.items()
    ]
    return "\n".join(
        [
            table(["arm", "kind", "model", "repeats", "note"], rows),
            "",
            *(
                f"{arm}: the card `{card}` fires on {round(share * len(found.tasks))} of "
                f"{len(found.tasks)} tasks ({share:.0%})."
                for arm, cards in found.triggers.items()
                for card, share in cards.items()
            ),
            *(f"warning: {warning}" for warning in found.warnings),
            f"{'Exploratory' if found.exploratory else 'Preregistered'}: "
            f"{several(found.cells, 'cell')} on {found.taskset}, "
            f"each with {words.budget(found.plan.budget)}. Nothing was run.",
        ]
    )
