"""Read a run folder into its result."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any

from harness.errors import FixsealError
from harness.records import several
from runner.plan.experiment import Plan
from runner.records import Cell, EarlierBatch, Registration, Run, plan_digest
from runner.results import arms, metrics
from runner.results.result import CellResult, Preregistration, Provenance, Result
from runner.stats.decision import Batch, Decision, decide, reachable
from runner.stats.intervals import Score
from runner.store import CellRecords, RunFolder
from sealer.vault.protocol import TaskInfo


def summarize(folder: RunFolder) -> Result:
    """It works on a run in progress too: a cell with no verdict yet is a pending void."""
    run, corrections = folder.run, folder.corrections()
    _, current, _, dropped = folder.state()
    served_by: dict[str, set[str]] = defaultdict(set)
    everything, regraded = [], 0
    for cell in sorted(run.cells(), key=lambda cell: (cell.task, cell.repeat)):
        records = folder.cell(cell)
        everything.append(cell_result(folder, cell, records, len(corrections)))
        served_by[cell.arm] |= {reply.model for a in records.attempts for reply in a.replies if reply.model}
        regraded += any(graded.purpose == "regrade" for graded in records.gradings(0))
    cells = [cell for cell in everything if cell.task not in dropped]
    by_arm = arms.group(cells, lambda cell: cell.arm)

    registration, decision, corrected = run.registration, None, None
    if registration:
        first = [cell.model_copy(update={"status": cell.original_status}) for cell in everything]
        decision = _decision(registration, first, [batch.pairs for batch in registration.earlier])
        earlier = [_corrected(folder, batch) for batch in registration.earlier]
        if corrections or any(earlier):
            pooled = [now or batch.pairs for now, batch in zip(earlier, registration.earlier, strict=True)]
            corrected = _decision(registration, cells, pooled)
    predicted = registration.lock.prereg.predicted if registration else {}
    tasks = {id: run.set.tasks[id] for id in run.tasks if id not in dropped}
    return Result(
        run=run.id,
        folder=folder.path,
        created=run.created,
        complete=all(cell.status != "void" for cell in cells),
        exploratory=registration is None,
        arms={
            name: arms.arm_result(arm, by_arm[name], served_by[name], predicted.get(name))
            for name, arm in run.plan.arms.items()
        },
        comparisons=tuple(
            arms.compare(
                list(combinations(run.plan.arms, 2)),
                {name: (arm, by_arm[name]) for name, arm in run.plan.arms.items()},
            )
        ),
        decision=decision,
        corrected_decision=corrected,
        prereg=registration and _preregistration(run, registration),
        warnings=(
            *plan_warnings(run.plan, tasks),
            *_run_warnings(run, by_arm, served_by, decision, regraded),
        ),
        corrections=tuple(corrections),
        notes=tuple(folder.notes()),
        provenance=Provenance(
            taskset=current.ref,
            digest=current.digest,
            suite=current.suite or current.name,
            plan_digest=plan_digest(run.meaning, run.tasks),
            budget=run.plan.budget,
            runtime=current.runtime,
            sandbox=str(run.options.sandbox),
            vault=str(run.options.vault),
            grading_sandbox=run.receipt.sandbox,
            ledger_entry=run.receipt.stamp.entry,
            uses=run.receipt.uses,
            commit=run.commit,
            fixseal=run.fixseal,
        ),
        cells=tuple(cells),
    )


def cell_results(folder: RunFolder) -> list[CellResult]:
    """The cells alone, with no statistics."""
    state = folder.state()
    kept = sorted(cell for cell in folder.run.cells() if cell.task not in state.dropped)
    return [cell_result(folder, cell, folder.cell(cell), state.corrections) for cell in kept]


def cell_result(folder: RunFolder, cell: Cell, records: CellRecords, corrections: int) -> CellResult:
    found: dict[str, Any] = {"status": "void", "reason": "it has not run", "pending": True, "stop": "error"}
    if records.attempts:
        last, task = records.attempts[-1], folder.task(cell.task)
        ballots = (last, *last.others)
        cause = last.void or (records.scorings[-1].void if records.scorings else None)
        found |= {
            "reason": cause or "it has not been graded",
            "pending": not cause,
            "attempted": True,
            "stop": last.stop,
            "calls": sum(len(ballot.calls) for ballot in ballots),
            "seconds": sum(ballot.seconds for ballot in ballots),
            "waited": sum(reply.waited for ballot in ballots for reply in ballot.replies),
            "cost": 0 if folder.run.plan.arms[cell.arm].agent.kind == "control" else last.cost,
            "usage": last.usage,
            "spent": sum(attempt.spent for attempt in records.attempts),
            "cards": tuple(card.name for card in folder.run.plan.arms[cell.arm].fired(task)),
        }
        if gradings := records.gradings(corrections):
            verdict = gradings[-1].verdict
            measured = metrics.measure(last, task.repo, verdict)
            found |= {
                "status": verdict.status,
                "reason": verdict.reason,
                "pending": False,
                "original_status": gradings[0].verdict.status,
                "verdict": verdict,
                "metrics": measured,
                "tag": metrics.tag(last, verdict, measured),
            }
    return CellResult(**cell._asdict(), family=folder.run.set.tasks[cell.task].family, **found)


def pairs(registration: Registration, cells: Sequence[CellResult]) -> Batch:
    prereg = registration.lock.prereg
    treatment, control = ([c for c in cells if c.arm == arm] for arm in (prereg.treatment, prereg.control))
    return arms.paired(prereg, treatment, control)


def plan_warnings(plan: Plan, tasks: dict[str, TaskInfo]) -> Iterator[str]:
    """What can be said before a run starts."""
    if drafts := sum(task.draft for task in tasks.values()):
        yield f"{drafts} of {len(tasks)} issues are drafts, which may state their fix."
    for name, arm in plan.arms.items():
        if arm.model and (own := sum(_same_model(task.author, arm.model.name) for task in tasks.values())):
            yield f"The model of `{name}` wrote {own} of {len(tasks)} tasks, which may favour it."


def _same_model(author: str | None, model: str) -> bool:
    """Whoever serves it. An author such as `anthropic/claude` stands for the whole line of models."""
    wrote, runs = ((name or "").lower().rpartition("/")[2] for name in (author, model))
    return bool(wrote) and (runs == wrote or (wrote.isalpha() and runs.startswith(wrote + "-")))


def _run_warnings(
    run: Run,
    by_arm: dict[str, list[CellResult]],
    served_by: dict[str, set[str]],
    decision: Decision | None,
    regraded: int,
) -> Iterator[str]:
    for name, cells in by_arm.items():
        scored = [cell for cell in cells if cell.status != "void"]
        if (
            scored
            and not any(cell.calls for cell in scored)
            and run.plan.arms[name].agent.kind != "predictions"
        ):
            yield (
                f"`{name}` never called the tool. Its model, or the server's chat template, "
                "may not support tools."
            )
        if len(served_by[name]) > 1:
            yield f"`{name}` was served by several models: {', '.join(sorted(served_by[name]))}."
    if regraded:
        yield f"The ledger had already graded another attempt of {several(regraded, 'cell')}."
    if not (registration := run.registration):
        return
    prereg, witness = registration.lock.prereg, registration.witness
    if run.receipt.same_plan:
        yield (
            f"This is run {run.receipt.same_plan + 1} of the same plan on this set. "
            "A plan's decision is its first run's."
        )
    if amendments := max(witness.amendment, len(registration.lock.amended)):
        yield (
            f"The plan was amended (amendment {amendments}), "
            f"after {several(witness.runs_before_amendment, 'run')} of its earlier forms."
        )
    if decision and decision.outcome == "REVERT" and decision.batch == decision.batches:
        control = [[Score(*side[:2]) for _, side in batch.pairs] for batch in registration.earlier]
        control.append(list(arms.scores(by_arm[prereg.control]).values()))
        if not reachable(prereg, [[Score(0, scored) for _, scored in batch] for batch in control]):
            yield "KEEP was out of reach: with so few tasks, no result would have got it."
        elif not reachable(prereg, control):
            yield (
                "The control is at the ceiling: even a perfect treatment would not have got KEEP. "
                "Use harder tasks."
            )


def _decision(registration: Registration, cells: Sequence[CellResult], earlier: Sequence[Batch]) -> Decision:
    if voids := sum(cell.status == "void" for cell in cells):
        why = f"Resume the run: it has {several(voids, 'void cell')}."
        return Decision(
            outcome=None, label="incomplete", why=why, batch=registration.batch, batches=registration.batches
        )
    return decide(registration.lock.prereg, [*earlier, pairs(registration, cells)], registration.batches)


def _corrected(folder: RunFolder, batch: EarlierBatch) -> Batch | None:
    """An earlier batch as it stands now, if it is still at hand and has been corrected."""
    try:
        earlier = RunFolder.open(folder.path / batch.folder)
    except FixsealError:
        return None
    if earlier.run.id != batch.run or not earlier.run.registration or not earlier.corrections():
        return None
    return pairs(earlier.run.registration, summarize(earlier).cells)


def _preregistration(run: Run, registration: Registration) -> Preregistration:
    lock, witness = registration.lock, registration.witness
    return Preregistration(
        plan=lock.prereg,
        hash=lock.hash,
        locked=witness.stamp.time if witness.stamp else lock.time,
        ledger_entry=witness.stamp and witness.stamp.entry,
        commit=lock.commit,
        amendment=max(witness.amendment, len(lock.amended)),
        amended=lock.amended,
        earlier_runs=run.receipt.same_plan,
        came_first=lock.came_first(registration.batch),
    )
