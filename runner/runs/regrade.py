"""Correct a run: grade its stored trees again, or drop a faulty task. The old verdicts stay."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

from harness.errors import InputError, MismatchError
from harness.files import now
from harness.records import suggest
from runner.plan.config import Options
from runner.plan.experiment import anchor
from runner.records import Cell, Changed, Correction, Scoring
from runner.results.result import Result
from runner.runs.executors import DEFAULT_JOBS
from runner.runs.resume import insist_on_ledger
from runner.runs.schedule import ask_verdict
from runner.runs.session import close, progress, tell
from runner.store import RunFolder
from sealer.source import locate
from sealer.vault import existing, open_vault, resolve
from sealer.vault.protocol import SetInfo, Vault


def regrade(
    run: str | Path = "latest",
    taskset: str | None = None,
    reason: str = "",
    drop: Sequence[str] = (),
    vault: str | None = None,
    sandbox: str | None = None,
    quiet: bool = False,
) -> Result:
    """Grade against `taskset`, by default the newest form of the run's own. No model is called.

    With `drop` and no `taskset`, those tasks leave every arm and nothing is graded.
    """
    folder, options = RunFolder.open(run), Options(quiet=quiet)
    with folder.writing():
        state = folder.state()
        kept = _kept(folder.run.tasks, state.dropped, drop, reason)
        info, source, changed = state.set, state.source, []
        newest = bool(taskset or not drop)
        if newest or _interrupted(folder, state.corrections):
            own = folder.run.options
            with closing(open_vault(existing(vault or own.vault), sandbox or own.sandbox)) as opened:
                insist_on_ledger(opened, folder)
                if newest:
                    source = (
                        anchor(taskset, Path.cwd()) if taskset else source if locate(source) else info.name
                    )
                    with progress(options, "validating") as advance:
                        info = resolve(opened, source, advance)
                    _refuse_changed_public_half(folder.run.set, info, kept)
                    if info.ref == state.set.ref:
                        tell(
                            options,
                            f"warning: {info.ref} already graded this run. If you mended a test, "
                            "seal the set, or name its folder with --taskset, and regrade again.",
                        )
                reason = reason or (
                    f"{info.ref}: {info.reason}" if info.ref != state.set.ref else "graded again"
                )
                changed = _grade_all(folder, opened, info, kept, state.corrections + 1, reason, options)
        correction = Correction(
            time=now(),
            reason=reason,
            set=info,
            source=source,
            dropped=tuple(sorted(set(drop))),
            changed=tuple(changed),
        )
        folder.add_correction(correction)
        return close(folder)


def _interrupted(folder: RunFolder, corrections: int) -> bool:
    """A regrade that did not finish left verdicts which the next correction would bring into force."""
    return any(s.correction > corrections for cell in folder.run.cells() for s in folder.cell(cell).scorings)


def _kept(tasks: Sequence[str], dropped: frozenset[str], drop: Sequence[str], reason: str) -> set[str]:
    left = set(tasks) - dropped
    if unknown := [id for id in drop if id not in left]:
        raise InputError(f"The run has no task `{unknown[0]}` to drop. {suggest(unknown[0], left)}")
    if drop and not reason.strip():
        raise InputError("Dropping a task needs a --reason, which every report will show.")
    if not left - set(drop):
        raise InputError("That would drop every task of the run.")
    return left - set(drop)


def _refuse_changed_public_half(old: SetInfo, new: SetInfo, tasks: set[str]) -> None:
    """The agents worked on the old issue, repo and requirements, so no verdict on others is theirs."""
    if changed := sorted(
        id for id in tasks if id not in new.tasks or new.tasks[id].digest != old.tasks[id].digest
    ):
        raise MismatchError(
            f"In {new.ref} the public half (issue or repo) of {', '.join(changed[:10])} "
            "is changed or missing, "
            "so the stored attempts do not answer it. Start a new run, or --drop those tasks."
        )
    if (old.runtime.requirements, old.runtime.python) != (new.runtime.requirements, new.runtime.python):
        raise MismatchError(
            f"{new.ref} has another Python or other requirements than the run had. Start a new run."
        )


def _grade_all(
    folder: RunFolder,
    vault: Vault,
    info: SetInfo,
    tasks: set[str],
    number: int,
    reason: str,
    options: Options,
) -> list[Changed]:
    def again(cell: Cell) -> Changed | None:
        records = folder.cell(cell)
        if not (records.attempt and (before := records.gradings(number - 1))):
            return None
        tree = records.attempt.final(folder.task(cell.task).repo)
        graded = ask_verdict(
            folder, vault, info.ref, cell, tree, "regrade", f"correction {number}: {reason}"[:2000]
        )
        folder.add_scoring(cell, Scoring(time=now(), correction=number, graded=graded))
        old, new = before[-1].verdict, graded.verdict
        return (
            Changed(cell=cell, before=old.status, after=new.status, reason=new.reason)
            if old.status != new.status
            else None
        )

    cells, changed = [cell for cell in folder.run.cells() if cell.task in tasks], []
    pool = ThreadPoolExecutor(DEFAULT_JOBS)
    try:
        with progress(options, "grading") as advance:
            for done, change in enumerate(pool.map(again, cells), 1):
                changed += [change] if change else []
                advance(done, len(cells))
    finally:
        pool.shutdown(cancel_futures=True)
    return sorted(changed, key=lambda change: change.cell)
