"""Start a run. `runner eval` and `runner next` call these, and so can any Python program."""

import importlib.metadata
import os
import secrets
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from harness.errors import InputError, MismatchError
from harness.files import now
from harness.models import ModelSpec
from harness.models.providers import without_credentials
from harness.records import Record, parse, suggest
from harness.sandbox import choose
from runner.plan import prereg
from runner.plan.arm import Predictions
from runner.plan.config import Options
from runner.plan.experiment import RUNS, Agents, Experiment, Plan
from runner.records import EarlierBatch, Registration, Run, witnessed
from runner.results.result import Result
from runner.results.summarize import cell_result, pairs, plan_warnings, summarize
from runner.runs.session import Session, check_caps, progress, tell
from runner.store import RunFolder, refuse_existing
from sealer.source import locate, task_folders
from sealer.vault import existing, open_vault, resolve
from sealer.vault.protocol import FetchTask, OpenRun, SetInfo, Vault

MAX_CELLS = 1_000_000


class DryRun(Record):
    taskset: str
    tasks: tuple[str, ...]
    cells: int
    exploratory: bool
    plan: Plan
    triggers: dict[str, dict[str, float]]
    """For each arm and card, the share of tasks on which it fires."""
    warnings: tuple[str, ...]


class _Ready(NamedTuple):
    plan: Plan
    vault: Vault
    source: str
    info: SetInfo
    tasks: tuple[str, ...]
    registration: Registration | None
    warnings: tuple[str, ...]


def evaluate(*arms: str, agents: Agents | None = None, **options: Any) -> Result:
    """Run arms on a task set, and return the result.

    `arms` are names: built in, or from the experiment's file. `agents` maps further names to Python
    agents. The options are those of `runner eval`, with `_` for `-`:

        evaluate("bare", agents={"mine": my_agent}, taskset="fix6-v1", model="deepseek/NAME", repeats=2)
    """
    return _start(Experiment(parse(Options, {"arms": arms, **options}, "the options"), agents))


def dry_run(*arms: str, agents: Agents | None = None, **options: Any) -> DryRun:
    """Check everything that `evaluate` would, short of keys and the sandbox, and call no model."""
    experiment = Experiment(parse(Options, {"arms": arms, **options}, "the options"), agents)
    with _prepare(experiment) as ready:
        carded = {name: arm for name, arm in ready.plan.arms.items() if arm.cards}
        tasks = [ready.vault.ask(FetchTask(set=ready.info.ref, task=id)) for id in ready.tasks if carded]
    return DryRun(
        taskset=ready.info.ref,
        tasks=ready.tasks,
        cells=ready.plan.cells(len(ready.tasks)),
        exploratory=ready.registration is None,
        plan=ready.plan,
        triggers={
            name: {
                card.name: sum(card in arm.fired(task) for task in tasks) / len(tasks) for card in arm.cards
            }
            for name, arm in carded.items()
        },
        warnings=ready.warnings,
    )


def next_batch(run: str | Path = "latest", agents: Agents | None = None, **options: Any) -> Result:
    """Run the batch of a preregistered plan that follows `run`, whose decision was CONTINUE."""
    previous = RunFolder.open(run)
    result, registration = summarize(previous), previous.run.registration
    if not (registration and result.decision):
        raise InputError(f"{previous.path} is exploratory, so it has no next batch.")
    if result.decision.outcome != "CONTINUE":
        said = result.decision.outcome or f"none ({result.decision.label})"
        raise InputError(
            f"A next batch follows only CONTINUE, and the decision of {previous.path} is {said}."
        )
    given = {key: value for key, value in options.items() if value is not None}
    kept = dict(previous.run.options) | {"taskset": None, "out": None}
    experiment = Experiment(parse(Options, kept | given, "the options"), agents)
    existing(experiment.vault)
    # The preregistered decision reads the first verdicts, and those of dropped tasks too.
    count = len(result.corrections)
    cells = (cell_result(previous, cell, previous.cell(cell), count) for cell in previous.run.cells())
    first = [cell.model_copy(update={"status": cell.original_status}) for cell in cells]
    earlier = [
        batch.model_copy(update={"folder": previous.path / batch.folder}) for batch in registration.earlier
    ]
    earlier.append(
        EarlierBatch(run=previous.run.id, folder=previous.path, pairs=tuple(pairs(registration, first)))
    )
    return _start(
        experiment, registration.model_copy(update={"earlier": tuple(earlier)}), previous.path.parent
    )


@contextmanager
def _prepare(experiment: Experiment, after: Registration | None = None) -> Iterator[_Ready]:
    plan, options, batch = experiment.plan(), experiment.options, len(after.earlier) if after else 0
    check_caps(plan, experiment.max_cost)
    _public_url(options.base_url)
    if folder := locate(experiment.sets[batch]):  # before it is validated, which takes long
        _refuse_too_many(plan, len(options.tasks or task_folders(folder)))
    with closing(open_vault(experiment.vault, experiment.sandbox)) as vault:
        registration, warnings = None, list[str]()
        with progress(options, "validating") as advance:
            if experiment.prereg:
                checked = prereg.check(experiment, plan, vault, advance, batch)
                if after and after.lock.hash != checked.lock.hash:
                    raise MismatchError(
                        "The plan was amended after its last batch. Start it again with `runner eval`."
                    )
                registration = Registration(
                    lock=checked.lock,
                    witness=checked.witness,
                    batches=len(checked.sets),
                    earlier=after.earlier if after else (),
                )
                warnings += prereg.cautions(checked, plan)
            elif after:
                raise MismatchError(f"{experiment.where} no longer has a [prereg] table.")
            source = experiment.sets[batch]
            info = (registration and checked.sets[batch]) or resolve(vault, source, advance)
        if unknown := [id for id in options.tasks if id not in info.tasks]:
            raise InputError(f"{info.ref} has no task `{unknown[0]}`. {suggest(unknown[0], info.tasks)}")
        tasks = tuple(sorted(set(options.tasks) or info.tasks))
        _refuse_too_many(plan, len(tasks))
        warnings += [
            *_check_predictions(plan, info, tasks),
            *plan_warnings(plan, {id: info.tasks[id] for id in tasks}),
        ]
        yield _Ready(plan, vault, source, info, tasks, registration, tuple(warnings))


def _start(experiment: Experiment, after: Registration | None = None, parent: Path = RUNS) -> Result:
    id = f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{secrets.token_hex(3)}"
    folder = RunFolder(experiment.options.out or parent / id)
    refuse_existing(folder.path)
    with _prepare(experiment, after) as (plan, vault, source, info, tasks, registration, warnings):
        settled = {
            "config": experiment.file,
            "taskset": source,
            "model": experiment.options.model
            or (None if "name" in experiment.config.model else experiment.model.get("name")),
            "vault": vault.place,
            "sandbox": choose(experiment.sandbox, info.runtime.image),
            "jobs": experiment.jobs,
            "max_cost": experiment.max_cost,
            "predictions": tuple(path.absolute() for path in experiment.options.predictions),
        }
        options = experiment.options.model_copy(update=settled)
        session = Session(options, plan, info, vault, experiment.private())
        fixes = session.fixes(tasks)
        if registration:
            moved = [
                b.model_copy(
                    update={"folder": Path(os.path.relpath(b.folder.resolve(), folder.path.resolve()))}
                )
                for b in registration.earlier
            ]
            registration = registration.model_copy(update={"earlier": tuple(moved)})
        facts = {
            "plan": plan,
            "meaning": plan.meaning(),
            "tasks": tasks,
            "set": info,
            "registration": registration,
        }
        with session.workers() as ready, folder.writing(session.reserve(ready)):
            refuse_existing(folder.path)  # another process may have taken it since
            lock = registration and registration.lock.hash
            receipt = vault.ask(OpenRun(run=id, set=info.ref, tasks=tasks, plan=witnessed(facts), lock=lock))
            run = Run(
                id=id,
                created=now(),
                fixseal=importlib.metadata.version("fixseal"),
                **facts,
                receipt=receipt,
                options=_storable(options),
                commit=prereg.git_commit(experiment.base),
            )
            folder.start(run)
            if receipt.same_plan:
                tell(
                    options, f"warning: This plan has run before. This is run {receipt.same_plan + 1} of it."
                )
            for warning in warnings:
                tell(options, f"warning: {warning}")
            tell(options, f"Running {', '.join(plan.arms)} on {info.ref}, into {folder.path}")
            return session.work(folder, ready, fixes)


def _refuse_too_many(plan: Plan, tasks: int) -> None:
    if (cells := plan.cells(tasks)) > MAX_CELLS:
        raise InputError(f"The run would have {cells:,} cells, more than the limit of {MAX_CELLS:,}.")


def _storable(options: Options) -> Options:
    """Without credentials, and without what belongs to one invocation."""
    base_url = _public_url(options.base_url)
    return options.model_copy(update={"base_url": base_url, "out": None, "cluster": None, "quiet": False})


def _public_url(url: str | None) -> str | None:
    """It is checked even if no arm has a model, because a URL that does not parse could hide a password."""
    spec = parse(ModelSpec, {"name": "openai/-", "base_url": url or None}, "the options")
    return spec.base_url and without_credentials(spec.base_url)


def _check_predictions(plan: Plan, info: SetInfo, tasks: tuple[str, ...]) -> Iterator[str]:
    for name, arm in plan.arms.items():
        for patches in arm.agent.patches if isinstance(arm.agent, Predictions) else ():
            if unknown := [id for id in patches if id not in info.tasks]:
                raise InputError(
                    f"`{name}` has a prediction for `{unknown[0]}`, which is not in {info.ref}. "
                    f"{suggest(unknown[0], info.tasks)}"
                )
            if missing := sum(id not in patches for id in tasks):
                yield (
                    f"`{name}` has no prediction for {missing} of {len(tasks)} tasks. "
                    "They count as no change."
                )
