"""The typed result of a run: what `evaluate` returns, `--json` prints and every report shows."""

from pathlib import Path

from harness.events import Stop, Usage
from harness.records import Record
from harness.sandbox import Runtime
from harness.tool import Budget
from runner.plan.config import Prereg
from runner.plan.prereg import Amended, Commit
from runner.records import Cell, Correction, Note
from runner.results.metrics import RULES_VERSION, Metrics, Tag
from runner.stats.decision import Decision
from sealer.vault.protocol import Use
from sealer.verdict import Status, Verdict


class CellResult(Record):
    arm: str
    task: str
    repeat: int
    family: str
    status: Status
    reason: str
    """The verdict's reason; for a void, its cause."""
    pending: bool = False
    """It has not run or been graded yet, and counts as void until it has."""
    original_status: Status = "void"
    """Before any correction."""
    attempted: bool = False
    stop: Stop
    """`error` too for a cell that was never attempted."""
    calls: int = 0
    seconds: float = 0
    waited: float = 0
    cost: float | None = None
    usage: Usage | None = None
    spent: float = 0
    """The known cost of all its attempts, void ones included."""
    cards: tuple[str, ...] = ()
    """Those that fired."""
    verdict: Verdict | None = None
    metrics: Metrics | None = None
    tag: Tag | None = None

    @property
    def cell(self) -> Cell:
        return Cell(self.arm, self.task, self.repeat)


class Rate(Record):
    """The mean of the tasks' shares, and its 95% limits. None with no scored cell."""

    solved: int
    failed: int
    void: int
    rate: float | None
    low: float | None
    high: float | None


class ArmResult(Rate):
    kind: str
    model: str | None
    served_by: tuple[str, ...]
    """The model names that the server gave."""
    marks: tuple[str, ...]
    cards: tuple[str, ...]
    repeats: int
    predicted: float | None
    bounds: tuple[float, float]
    """The rate if every void had failed, and if every one had been solved."""
    same_tasks_again: tuple[float, float] | None
    """Wilson's limits on cells. They answer a narrower question: these same tasks, run again."""
    pass_at: dict[int, float]
    pass_all: dict[int, float]
    families: dict[str, Rate]
    calls: float | None
    """This and the next two are means over scored cells."""
    seconds: float | None
    cost: float | None
    waited: float
    spent: float
    usage: Usage | None
    metrics: dict[str, float | None]
    """The mean of each metric over the cells where it is known."""
    tags: dict[Tag, int]


class Comparison(Record):
    """a − b, over the tasks that both have scored."""

    a: str
    b: str
    tasks: int
    difference: float | None = None
    low: float | None = None
    high: float | None = None
    p: float | None = None
    p_holm: float | None = None
    won: tuple[str, ...] = ()
    lost: tuple[str, ...] = ()
    marks: tuple[str, ...] = ()


class Preregistration(Record):
    plan: Prereg
    hash: str
    locked: str
    ledger_entry: int | None
    commit: Commit | None
    amendment: int
    amended: tuple[Amended, ...]
    earlier_runs: int
    """Of this plan on this set."""
    came_first: bool
    """The plan was locked before the task set existed."""


class Provenance(Record):
    taskset: str
    """NAME@N, after any correction."""
    digest: str
    suite: str
    plan_digest: str
    budget: Budget
    runtime: Runtime
    sandbox: str
    vault: str
    grading_sandbox: str
    ledger_entry: int
    uses: dict[str, Use]
    commit: Commit | None
    fixseal: str
    metric_rules: int = RULES_VERSION


class Result(Record):
    run: str
    folder: Path
    created: str
    complete: bool
    exploratory: bool
    arms: dict[str, ArmResult]
    comparisons: tuple[Comparison, ...]
    decision: Decision | None
    """From the first verdicts. A correction never changes it."""
    corrected_decision: Decision | None
    prereg: Preregistration | None
    warnings: tuple[str, ...]
    corrections: tuple[Correction, ...]
    notes: tuple[Note, ...]
    provenance: Provenance
    cells: tuple[CellResult, ...]

    @property
    def subject(self) -> str:
        """The arm that the run is about: the plan's treatment, else the first that is no control."""
        if self.prereg:
            return self.prereg.plan.treatment
        return min(self.arms, key=lambda name: self.arms[name].kind == "control")

    @property
    def main_comparison(self) -> Comparison | None:
        """The plan's pair, else the first two arms that are no controls. The scores never choose it."""
        agents = [name for name, arm in self.arms.items() if arm.kind != "control"]
        pair = [self.prereg.plan.treatment, self.prereg.plan.control] if self.prereg else agents[:2]
        return next((found for found in self.comparisons if [found.a, found.b] == pair), None)
