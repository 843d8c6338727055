"""Check a run: offline against its own digests, and against the ledger if the vault can be reached."""

import math
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from harness.errors import FixsealError, InputError, MismatchError
from harness.records import Record, digest, read_stored
from runner.plan.prereg import differences
from runner.records import Cell, witnessed
from runner.results.summarize import summarize
from runner.runs.session import figures
from runner.store import CellRecords, RunFolder, State, find_run
from sealer.vault import existing, open_vault
from sealer.vault.protocol import FetchHistory, FindPlan, Graded, OpenRun

Held = dict[str, list[Graded]]
"""Each cell's verdicts, in the run's order."""


class Verification(Record):
    ok: bool
    complete: bool
    problems: tuple[str, ...]
    ledger: str
    """`checked`, or why it was not."""


def verify(run: str | Path = "latest", vault: str | None = None) -> Verification:
    """The run's own vault may be out of reach. A `vault` that is named must answer."""
    folder = RunFolder(find_run(run))
    held: Held = {}
    problems: list[str] = []
    try:
        problems += _plan(folder)
        problems += _cells(folder, held)
        result = summarize(folder)
        problems += _summaries(folder, figures(result))
    except (MismatchError, InputError) as error:
        return Verification(ok=False, complete=False, problems=(*problems, str(error)), ledger="not checked")
    ledger = "checked"
    try:
        for problem in _ledger(folder, vault or str(folder.run.options.vault), held):
            problems.append(problem)
    except MismatchError as error:
        problems.append(str(error))
    except FixsealError as error:
        if vault:
            raise
        ledger = f"not checked: {error}"
    return Verification(ok=not problems, complete=result.complete, problems=tuple(problems), ledger=ledger)


def _plan(folder: RunFolder) -> Iterator[str]:
    run = folder.run
    if not (run.plan.arms and run.tasks and set(run.tasks) <= run.set.tasks.keys()):
        raise MismatchError(f"{folder.path / 'run.json'} plans cells that its task set does not have.")
    if registration := run.registration:
        lock = registration.lock
        if digest(lock.meaning) != lock.hash:
            raise MismatchError("the lock does not match its hash")
        for line in differences({key: lock.meaning.get(key) for key in run.meaning}, run.meaning):
            yield f"the plan differs from its lock: {line}"
        locked = lock.meaning["task sets"][registration.batch - 1]
        if not lock.came_first(registration.batch) and locked != run.set.digest:
            yield "the task set is not the one that was locked"
    for id in filter(folder.has_task, run.tasks):
        if folder.task(id).digest != run.set.tasks[id].digest:
            yield f"the task {id} does not match its sealed digest"


def _cells(folder: RunFolder, held: Held) -> Iterator[str]:
    planned, state = {f"cells/{cell}" for cell in folder.run.cells()}, folder.state()
    present = {file.rpartition("/")[0] for file in folder.files() if file.startswith("cells/")}
    yield from (f"{path} is not a planned cell" for path in sorted(present - planned))
    for cell in folder.run.cells():
        records = folder.cell(cell)
        held[str(cell)] = [scoring.graded for scoring in records.scorings if scoring.graded]
        yield from (f"{cell}: {problem}" for problem in _cell(folder, state, cell, records))


def _cell(folder: RunFolder, state: State, cell: Cell, records: CellRecords) -> Iterator[str]:
    if any(attempt.final(folder.task(cell.task).repo).digest != attempt.tree for attempt in records.attempts):
        yield "the recorded changes do not give the recorded tree"
    if any(not attempt.void for attempt in records.attempts[:-1]):
        yield "it was attempted again after a finished attempt"
    own = (str(cell), records.attempt and records.attempt.tree)
    if any(s.graded and (s.graded.cell, s.graded.tree) != own for s in records.scorings):
        yield "a verdict belongs to another cell or tree"
    counted = records.gradings(state.corrections)
    if counted and cell.task not in state.dropped and counted[-1].set != state.set.ref:
        yield f"its verdict is from {counted[-1].set}, and the run stands on {state.set.ref}"


def _summaries(folder: RunFolder, computed: dict[str, float | str | None]) -> Iterator[str]:
    """Records are only ever added, so whatever any command left must still be there as it was."""
    summaries, files = folder.summaries(), folder.files()
    left = {(file, sha): None for summary in summaries for file, sha in summary.files.items()}
    for file, sha in left:
        if files.get(file) != sha:
            yield f"{file} was changed after it was written" if file in files else f"{file} is missing"
    if summaries and files.keys() == summaries[-1].files.keys():
        for name, recorded in summaries[-1].figures.items():
            if not _same(recorded, now := computed.get(name)):
                yield f"the {name} was recorded as {recorded}, and the cells give {now}"


def _same(a: float | str | None, b: float | str | None) -> bool:
    if isinstance(a, int | float) and isinstance(b, int | float):
        return math.isclose(a, b, abs_tol=1e-9)
    return a == b


def _ledger(folder: RunFolder, place: str, held: Held) -> Iterator[str]:
    run, plan = folder.run, witnessed(read_stored(folder.path / "run.json"))
    with closing(open_vault(existing(place), run.options.sandbox)) as vault:
        history = vault.ask(FetchHistory(run=run.id))
        if history.plan is None:
            yield f"the ledger of {vault.place} has no run {run.id}"
            return
        yield from _verdicts(history.gradings, held)
        if history.plan != plan:
            yield "the ledger has another plan, task set or lock for this run"
        elif run.registration:
            lock = run.registration.lock.hash
            if vault.ask(FindPlan(plan=lock)).stamp is None:
                yield "the ledger never witnessed the lock"
            # Asked again, this writes nothing and gives the first answer.
            receipt = vault.ask(OpenRun(run=run.id, set=run.set.ref, tasks=run.tasks, plan=plan, lock=lock))
            if receipt.same_plan != run.receipt.same_plan:
                yield f"the ledger says that this is run {receipt.same_plan + 1} of its plan"


def _verdicts(gradings: tuple[Graded, ...], held: Held) -> Iterator[str]:
    """The ledger may be ahead: a process can die between its entry and the run's record of it."""
    known = set(gradings)
    first = {graded.cell: graded for graded in reversed(gradings) if graded.purpose != "whatif"}
    for cell, verdicts in held.items():
        if any(graded not in known or graded.purpose == "whatif" for graded in verdicts):
            yield f"{cell}: the ledger has no such verdict"
        elif verdicts and verdicts[0] != first.get(cell, verdicts[0]):
            yield f"{cell}: its first verdict, {first[cell].verdict.status}, is not the first in the run"
