"""Preregistration: freeze what a plan means, have the ledger witness it, and check it before a run."""

import difflib
import json
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

from harness.errors import InputError, MismatchError
from harness.files import now, write_atomic
from harness.records import FORMAT, Digest, Record, digest, load_json, parse, several
from runner.plan.config import Options, Prereg
from runner.plan.experiment import Agents, Experiment, Plan
from runner.stats.decision import lead_by_chance, reachable
from runner.stats.intervals import Score
from sealer.source import locate
from sealer.vault import open_vault, resolve
from sealer.vault.protocol import FindPlan, ListSets, Preregister, SetInfo, Vault, Witness
from sealer.vault.seal import Advance

_UNSEALED = "the first version of {} that is sealed after this lock"


class Commit(Record):
    sha: str
    clean: bool
    """No tracked file differed from the commit."""


class Amended(Record):
    hash: Digest
    time: str
    changes: tuple[str, ...]
    """What the next lock changed."""


class Lock(Record):
    format: int = FORMAT
    hash: Digest
    time: str
    commit: Commit | None
    amended: tuple[Amended, ...] = ()
    meaning: dict[str, Any]

    @property
    def prereg(self) -> Prereg:
        return Prereg(**self.meaning["prereg"])

    def came_first(self, batch: int) -> bool:
        """Whether the plan was locked before this batch's task set existed."""
        return " " in self.meaning["task sets"][batch - 1]  # words stand in place of its digest


class Checked(NamedTuple):
    lock: Lock
    witness: Witness
    sets: list[SetInfo | None]
    """For each batch. None while its set does not exist."""


class Standing(Record):
    """A plan that matches its lock."""

    ok: bool = True
    id: str
    file: Path
    new: bool
    hash: Digest
    time: str
    commit: Commit | None
    amendment: int
    amended: tuple[Amended, ...]
    sets: dict[str, str | None]
    """For each batch, its version; None while it does not exist."""
    warnings: tuple[str, ...]


def lock_path(file: Path) -> Path:
    return file.with_suffix(".lock")


def preregister(
    file: str | Path,
    agents: Agents | None = None,
    write: bool = True,
    advance: Advance | None = None,
    **options: Any,
) -> Standing:
    """Lock the plan in `file`; without `write`, check it. `agents` and `options` are as for `evaluate`."""
    experiment = Experiment(parse(Options, {"config": file, **options}, "the options"), agents)
    prereg, path = _prereg(experiment)
    plan = experiment.plan()
    if write and (experiment.options.tasks or set(plan.arms) != set(prereg.arms)):
        raise InputError("A lock covers all of a plan's arms and tasks, and no others.")
    with closing(open_vault(experiment.vault, experiment.sandbox)) as vault:
        arguments = experiment, plan, vault, advance
        checked, new = lock(*arguments) if write else (check(*arguments), False)
    return Standing(
        id=prereg.id,
        file=path,
        new=new,
        **checked.lock.model_dump(include={"hash", "time", "commit", "amended"}),
        amendment=max(checked.witness.amendment, len(checked.lock.amended)),
        sets={name: info and info.ref for name, info in zip(experiment.sets, checked.sets, strict=True)},
        warnings=tuple(cautions(checked, plan)),
    )


def lock(
    experiment: Experiment, plan: Plan, vault: Vault, advance: Advance | None = None
) -> tuple[Checked, bool]:
    """Freeze the plan, and say whether that took a new lock. Over another lock, it is an amendment."""
    prereg, path = _prereg(experiment)
    old = _read(path) if path.exists() else None
    try:
        return check(experiment, plan, vault, advance), False
    except MismatchError:
        sets = [_existing(vault, name, advance) for name in experiment.sets]
    _refuse_overlap(sets)
    meaning = _meaning(experiment, plan, sets)
    amended = old.amended if old else ()
    if old and old.hash != digest(meaning):
        amended += (Amended(hash=old.hash, time=old.time, changes=tuple(differences(old.meaning, meaning))),)
    commit = git_commit(experiment.base)
    new = Lock(hash=digest(meaning), time=now(), commit=commit, amended=amended, meaning=meaning)
    witness = vault.ask(Preregister(id=prereg.id, plan=new.hash, commit=commit and commit.sha))
    write_atomic(path, new.model_dump_json(indent=2) + "\n")
    return Checked(new, witness, sets), True


def check(
    experiment: Experiment, plan: Plan, vault: Vault, advance: Advance | None = None, done: int = 0
) -> Checked:
    """Raises MismatchError unless the plan is the one that was locked and witnessed.

    The sets of the first `done` batches are taken as they were locked. They may have been corrected since.
    """
    _, path = _prereg(experiment)
    mend = f"Amend it with `runner prereg lock {experiment.where}`, or run with --explore."
    if not path.exists():
        raise MismatchError(
            f"{experiment.where} has a [prereg] table and no lock. "
            f"Run `runner prereg lock {experiment.where}` first, or run with --explore."
        )
    found = _read(path)
    witness = vault.ask(FindPlan(plan=found.hash))
    if witness.stamp is None:
        raise MismatchError(f"The ledger of {vault.place} never witnessed {path}. {mend}")
    locked = dict(enumerate(found.meaning["task sets"]))
    sets = [None if index < done else _existing(vault, n, advance) for index, n in enumerate(experiment.sets)]
    sealed, as_locked = vault.ask(ListSets()).sets, list(sets)
    for index, (name, info) in enumerate(zip(experiment.sets, sets, strict=True)):
        if locked.get(index) == _unsealed(name):
            awaited = Path(name).name.partition("@")[0]
            if info and info.name != awaited:
                raise MismatchError(
                    f"{path.name} awaits a set named {awaited}, and {name} is named {info.name}. "
                    "Rename it in its taskset.toml."
                )
            later = (s for s in sealed if s.name == awaited and s.stamp.entry > witness.stamp.entry)
            bound = next(later, None)
            if bound and (not info or bound.digest == info.digest or not (locate(name) or "@" in name)):
                sets[index], as_locked[index] = bound, None
        elif index < done:
            sets[index] = as_locked[index] = next((s for s in sealed if s.digest == locked.get(index)), None)
    if changes := list(differences(found.meaning, _meaning(experiment, plan, as_locked))):
        for info in sealed:  # a version says more than its digest
            changes = [change.replace(f'"{info.digest}"', info.ref) for change in changes]
        raise MismatchError("\n  ".join([f"The plan differs from {path.name}:", *changes]) + f"\n{mend}")
    _refuse_overlap(sets)
    return Checked(found, witness, sets)


def cautions(checked: Checked, plan: Plan) -> Iterator[str]:
    """What to know before any money is spent."""
    prereg, sets = checked.lock.prereg, [info for info in checked.sets if info]
    if len(sets) < len(checked.sets):
        return
    repeats = plan.arms[prereg.control].repeats
    if not reachable(prereg, [[Score(0, repeats)] * len(info.tasks) for info in sets]):
        needs = " `better` needs at least 6 winning tasks." if prereg.rule == "better" else ""
        yield (
            f"KEEP is out of reach: with {several(sum(len(s.tasks) for s in sets), 'task')}, "
            f"no result would get it.{needs}"
        )
    if prereg.wins:
        rate, chance = prereg.predicted.get(prereg.control, 0.5), 1.0
        for info in sets:
            chance *= lead_by_chance(prereg.wins, repeats * len(info.tasks), rate)
        yield f"Under the rule `wins`, equal arms at {rate:.0%} would reach KEEP {chance:.1%} of the time."


def differences(old: object, new: object, place: str = "") -> Iterator[str]:
    """A line for each value that differs between two meanings."""
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        old, new = ({str(number): item for number, item in enumerate(items, 1)} for items in (old, new))
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old | new:
            yield from differences(old.get(key), new.get(key), f"{place}.{key}" if place else key)
    elif digest(old) == digest(new):
        return
    elif isinstance(old, str) and isinstance(new, str) and "\n" in old + new:
        lines = list(difflib.unified_diff(old.split("\n"), new.split("\n"), n=0, lineterm=""))[2:]
        shown = [line[:200] for line in lines if not line.startswith("@@")][:12]
        yield "\n      ".join([f"{place}: the text changed", *shown])
    else:
        yield f"{place}: {_brief(old)} -> {_brief(new)}"


def git_commit(folder: Path) -> Commit | None:
    """The commit that a folder is checked out at, if it is in a repository."""
    if not any((above / ".git").exists() for above in (folder, *folder.parents)):
        return None
    from git import GitError, Repo

    try:
        with Repo(folder, search_parent_directories=True) as repo:
            return Commit(sha=repo.git.rev_parse("--verify", "HEAD"), clean=not repo.is_dirty())
    except GitError:  # it has no commit yet, or belongs to another user
        return None


def _brief(value: object) -> str:
    text = "(none)" if value is None else json.dumps(value, ensure_ascii=False)
    return text if len(text) <= 100 else text[:97] + "..."


def _prereg(experiment: Experiment) -> tuple[Prereg, Path]:
    if not (experiment.prereg and experiment.file):
        raise InputError(f"{experiment.where} has no [prereg] table. `runner init` writes an example.")
    return experiment.prereg, lock_path(experiment.file)


def _read(path: Path) -> Lock:
    found = load_json(path, Lock)
    if digest(found.meaning) != found.hash:
        raise MismatchError(f"{path} does not match its own hash: it was edited. Restore it, or delete it.")
    return found


def _existing(vault: Vault, name: str, advance: Advance | None) -> SetInfo | None:
    return resolve(vault, name, advance) if locate(name) else vault.ask(ListSets()).get(name)


def _unsealed(name: str) -> str:
    return _UNSEALED.format(Path(name).name)


def _meaning(experiment: Experiment, plan: Plan, sets: list[SetInfo | None]) -> dict[str, Any]:
    prereg, _ = _prereg(experiment)
    if (
        prereg.wins
        and len({plan.arms[a].repeats for a in (prereg.treatment, prereg.control) if a in plan.arms}) > 1
    ):
        raise InputError(
            f"{experiment.where}: the rule `wins` counts cells, so its arms need equal `repeats`"
        )
    return plan.meaning() | {
        "prereg": prereg.model_dump(mode="json", exclude={"batches"}, exclude_none=True),
        "task sets": [
            s.digest if s else _unsealed(name) for name, s in zip(experiment.sets, sets, strict=True)
        ],
        "only the tasks": sorted(experiment.options.tasks) or None,
    }


def _refuse_overlap(sets: list[SetInfo | None]) -> None:
    """Batches are pooled, so a task in two of them would count twice."""
    seen: dict[str, str] = {}
    for info in filter(None, sets):
        for id, task in info.tasks.items():
            if task.digest in seen:
                raise InputError(f"The batches {seen[task.digest]} and {info.ref} share the task `{id}`.")
        seen |= {task.digest: info.ref for task in info.tasks.values()}
