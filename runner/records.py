"""The records of a run folder, besides its tasks and attempts."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from pydantic_core import to_jsonable_python

from harness.records import FORMAT, Digest, Record, digest
from runner.plan.config import Options
from runner.plan.experiment import Plan
from runner.plan.prereg import Commit, Lock
from runner.stats.decision import Side
from sealer.vault.protocol import Graded, Receipt, SetInfo, Witness
from sealer.verdict import Status


class Cell(NamedTuple):
    arm: str
    task: str
    repeat: int
    """From 1."""

    def __str__(self) -> str:
        return f"{self.arm}/{self.task}/{self.repeat}"


class EarlierBatch(Record):
    run: str
    folder: Path
    """Relative to this run's folder."""
    pairs: tuple[tuple[Side, Side], ...]


class Registration(Record):
    lock: Lock
    witness: Witness
    batches: int
    earlier: tuple[EarlierBatch, ...] = ()

    @property
    def batch(self) -> int:
        return len(self.earlier) + 1


class Run(Record):
    """run.json"""

    format: int = FORMAT
    id: str
    created: str
    fixseal: str
    plan: Plan
    tasks: tuple[str, ...]
    meaning: dict[str, Any]
    """The plan as `resume` compares it."""
    set: SetInfo
    receipt: Receipt
    registration: Registration | None
    """None for an exploratory run."""
    options: Options
    """As given, with full paths and no credentials. `taskset`, `vault` and `sandbox` are always set."""
    commit: Commit | None

    def cells(self) -> list[Cell]:
        """In the order of work. The arms take turns to go first, so that none has the better hour."""
        names = list(self.plan.arms)
        return [
            Cell(arm, task, repeat)
            for repeat in range(1, max(arm.repeats for arm in self.plan.arms.values()) + 1)
            for index, task in enumerate(self.tasks, repeat - 1)
            for arm in names[index % len(names) :] + names[: index % len(names)]
            if repeat <= self.plan.arms[arm].repeats
        ]


class Scoring(Record):
    """verdict-N.json: the vault's answer for an attempt, or why there was none."""

    time: str
    correction: int = 0
    """How many corrections were in force."""
    graded: Graded | None = None
    void: str | None = None


class Changed(Record):
    cell: Cell
    before: Status
    after: Status
    reason: str


class Correction(Record):
    """corrections/N.json: a regrade, or tasks dropped from every arm."""

    time: str
    reason: str
    set: SetInfo
    source: str
    """The folder or name that `set` came from."""
    dropped: tuple[str, ...] = ()
    changed: tuple[Changed, ...] = ()


class Note(Record):
    """notes/N.json: a lesson, or the mark that makes an arm of this run its suite's baseline."""

    time: str
    text: str = ""
    baseline: str | None = None


class Summary(Record):
    """summaries/N.json: the files that a run had when a command ended, and what they came to."""

    time: str
    files: dict[str, Digest]
    figures: dict[str, float | str | None]


def plan_digest(meaning: dict[str, Any], tasks: tuple[str, ...]) -> Digest:
    return digest([meaning, tasks])


def witnessed(fields: Mapping[str, object]) -> Digest:
    """What the ledger holds of run.json from before the first attempt, so that none of it can be revised."""
    return digest(
        to_jsonable_python([fields[key] for key in ("plan", "meaning", "tasks", "set", "registration")])
    )
