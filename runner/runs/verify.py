"""Check a run: offline against its own digests, and against the ledger if the vault can be reached."""

import math
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from harness.errors import FixsealError, InputError, MismatchError
from harness.records import Record, digest
from runner.plan.prereg import differences
from runner.records import plan_digest
from runner.results.summarize import summarize
from runner.runs.session import figures
from runner.store import RunFolder, find_run
from sealer.vault import is_remote, open_vault
from sealer.vault.protocol import FetchHistory, FindPlan, Graded


class Verification(Record):
    ok: bool
    complete: bool
    problems: tuple[str, ...]
    ledger: str
    """`checked`, or why it was not."""


def verify(run: str | Path = "latest", vault: str | None = None) -> Verification:
    folder = RunFolder(find_run(run))
    gradings: list[Graded] = []
    try:
        problems = [*_plan(folder), *_cells(folder, gradings)]
        result = summarize(folder)
        problems += _summary(folder, figures(result))
    except (MismatchError, InputError) as error:
        return Verification(ok=False, complete=False, problems=(str(error),), ledger="not checked")
    try:
        problems += _ledger(folder, vault or str(folder.run.options.vault), gradings)
        ledger = "checked"
    except MismatchError as error:
        problems, ledger = [*problems, str(error)], "checked"
    except FixsealError as error:
        ledger = f"not checked: {error}"
    return Verification(ok=not problems, complete=result.complete, problems=tuple(problems), ledger=ledger)


def _plan(folder: RunFolder) -> Iterator[str]:
    run = folder.run
    if registration := run.registration:
        lock = registration.lock
        if digest(lock.meaning) != lock.hash:
            yield "the lock does not match its hash"
        for line in differences({key: lock.meaning.get(key) for key in run.meaning}, run.meaning):
            yield f"the plan differs from its lock: {line}"
        if (
            not lock.came_first(registration.batch)
            and lock.meaning["task sets"][registration.batch - 1] != run.set.digest
        ):
            yield "the task set is not the one that was locked"
    for id in filter(folder.has_task, run.tasks):
        if folder.task(id).digest != run.set.tasks[id].digest:
            yield f"the task {id} does not match its sealed digest"


def _cells(folder: RunFolder, gradings: list[Graded]) -> Iterator[str]:
    planned = {f"cells/{cell}" for cell in folder.run.cells()}
    for path in {file.rpartition("/")[0] for file in folder.files() if file.startswith("cells/")} - planned:
        yield f"{path} is not a planned cell"
    for cell in folder.run.cells():
        records = folder.cell(cell)
        for attempt in records.attempts:
            if attempt.final(folder.task(cell.task).repo).digest != attempt.tree:
                yield f"{cell}: the recorded changes do not give the recorded tree"
        if any(not attempt.void for attempt in records.attempts[:-1]):
            yield f"{cell}: it was attempted again after a finished attempt"
        for graded in (scoring.graded for scoring in records.scorings if scoring.graded):
            gradings.append(graded)
            if graded.cell != str(cell) or graded.tree not in (attempt.tree for attempt in records.attempts):
                yield f"{cell}: a verdict belongs to another cell or tree"


def _summary(folder: RunFolder, computed: dict[str, float | str | None]) -> Iterator[str]:
    if not (summary := folder.last_summary()):
        return
    files = set(folder.files())
    yield from (f"{file} is missing" for file in summary.files if file not in files)
    if files == set(summary.files):
        for name, recorded in summary.figures.items():
            now = computed.get(name)
            numbers = isinstance(now, int | float) and isinstance(recorded, int | float)
            if not (math.isclose(now, recorded, abs_tol=1e-9) if numbers else now == recorded):  # type: ignore[arg-type]
                yield f"the {name} was recorded as {recorded}, and the cells give {now}"


def _ledger(folder: RunFolder, place: str, gradings: list[Graded]) -> list[str]:
    run = folder.run
    if not is_remote(place) and not Path(place, "vault.json").exists():
        raise InputError(f"there is no vault at {place}")
    with closing(open_vault(place)) as vault:
        history = vault.ask(FetchHistory(run=run.id))
        lock = run.registration and vault.ask(FindPlan(plan=run.registration.lock.hash))
    if history.plan is None:
        return [f"the ledger of {place} has no run {run.id}"]
    problems = (
        []
        if history.plan == plan_digest(run.meaning, run.tasks)
        else ["the ledger has another plan for this run"]
    )
    if lock and lock.stamp is None:
        problems.append("the ledger never witnessed the lock")
    witnessed = set(history.gradings)
    problems += [
        f"{graded.cell}: the ledger has no such verdict" for graded in gradings if graded not in witnessed
    ]
    held = set(gradings)
    shown = {graded.cell for graded in gradings}
    first = (graded for graded in history.gradings if graded.purpose == "cell" and graded.cell in shown)
    return problems + [
        f"{g.cell}: its first verdict, {g.verdict.status}, is not in the run" for g in first if g not in held
    ]
