"""Finish a run's void and missing cells. A finished attempt is never made again."""

from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from harness.errors import InputError, MismatchError, VaultError
from harness.records import parse
from harness.sandbox import choose
from runner.plan.config import Options
from runner.plan.experiment import Agents, Experiment, Plan
from runner.plan.prereg import differences
from runner.results.result import Result
from runner.runs.session import Session
from runner.store import RunFolder
from sealer.source import load_set, locate
from sealer.vault import existing, open_vault
from sealer.vault.protocol import FetchHistory, SetInfo, Vault

_FIXED = ("arms", "tasks", "out", "explore")
_OF_THE_PLAN = {"model", "base_url", "predictions", "repeats", "calls", "seconds", "cost"}


def resume(run: str | Path = "latest", agents: Agents | None = None, **options: Any) -> Result:
    """Options default to the run's own. One that would change what the run means is refused."""
    folder = RunFolder.open(run)
    given = {key: value for key, value in options.items() if value is not None}
    if fixed := [key for key in _FIXED if key in given]:
        raise InputError(f"A run's `{fixed[0]}` cannot be changed.")
    _, info, source, dropped = folder.state()
    kept: dict[str, Any] = dict(folder.run.options) | {"taskset": source}
    if kept["config"] and not kept["config"].exists():
        kept["config"] = None
    settled = parse(Options, kept | given, "the options")
    experiment = Experiment(settled, agents, find_file=False)

    plan = _current_plan(folder, experiment, rebuild=bool(experiment.file or given.keys() & _OF_THE_PLAN))
    changes = [*differences(folder.run.meaning, plan.meaning()), *_set_changes(str(settled.taskset), info)]
    if "taskset" in given and not locate(str(settled.taskset)):
        raise InputError(f"{settled.taskset} is not a folder with a taskset.toml.")
    if changes:
        raise MismatchError(
            "\n  ".join([f"{folder.path} cannot be resumed, because this changed since it began:", *changes])
            + "\nUndo that, or start a new run. After correcting a hidden test, use `runner regrade`."
        )
    settled = settled.model_copy(update={"sandbox": choose(settled.sandbox, info.runtime.image)})
    with closing(open_vault(existing(settled.vault), settled.sandbox)) as vault:
        with suppress(VaultError):  # attempts need no vault, and are graded once it is back
            insist_on_ledger(vault, folder)
        # Only arms with attempts to make need their keys and fixes.
        waiting = {
            cell.arm
            for cell in folder.run.cells()
            if cell.task not in dropped and not folder.cell(cell).attempt
        }
        needed = Plan(
            arms={name: arm for name, arm in plan.arms.items() if name in waiting}, budget=plan.budget
        )
        for name, arm in needed.arms.items():
            if arm.agent.kind == "function" and arm.agent.target is None:
                raise InputError(
                    f'`{name}` is a Python agent. Resume from Python: resume(RUN, agents={{"{name}": ...}})'
                )
        session = Session(settled, needed, info, vault, [*experiment.private(), folder.path.resolve()])
        fixes = session.fixes(tuple(id for id in folder.run.tasks if id not in dropped))
        with session.workers() as ready, folder.writing(session.reserve(ready)):
            return session.work(folder, ready, fixes)


def insist_on_ledger(vault: Vault, folder: RunFolder) -> None:
    """No other vault would grade the run's trees."""
    if vault.ask(FetchHistory(run=folder.run.id)).plan is None:
        raise InputError(
            f"The ledger of {vault.place} has no run {folder.run.id}. Name the run's own vault with --vault."
        )


def _current_plan(folder: RunFolder, experiment: Experiment, rebuild: bool) -> Plan:
    """The plan as its file reads now. With no file at hand, the run's own copy stands."""
    stored = folder.run.plan
    names = [
        name
        for name, arm in stored.arms.items()
        if name in experiment.agents or (rebuild and arm.agent.kind != "function")
    ]
    if not names:
        return stored
    fresh = experiment.plan(names)
    return Plan(arms=stored.arms | fresh.arms, budget=fresh.budget if rebuild else stored.budget)


def _set_changes(source: str, info: SetInfo) -> list[str]:
    """A sealed version cannot change. A folder can."""
    folder = locate(source)
    if not folder or (now := load_set(folder)).digest == info.digest:
        return []
    before = {id: task.digest for id, task in info.tasks.items()}
    after = {source.id: source.task.digest for source in now.sources}
    public = [id for id in before | after if before.get(id) != after.get(id)]
    return [f"the task set {folder}: {', '.join(public[:10]) or 'its hidden tests, fixes or settings'}"]
