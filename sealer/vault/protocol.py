"""The Vault seam: everything that a runner may ask, and every answer. No answer holds anything hidden."""

from collections.abc import Sequence
from typing import Annotated, ClassVar, Generic, Literal, Protocol, TypeVar

from pydantic import AfterValidator, Field, StringConstraints

from harness.guest.folder import MAX_PATH_BYTES, path_problem, size_problem
from harness.records import Digest, Name, Record, suggest
from harness.sandbox import Runtime
from harness.task import Task
from harness.tree import Changes
from sealer.source import MAX_TASKS
from sealer.verdict import Verdict

PROTOCOL = 1
"""Records refuse unknown keys, so any change to a request or an answer needs a new number."""

Line = Annotated[str, StringConstraints(max_length=2000)]
Purpose = Literal["cell", "regrade", "whatif"]
A = TypeVar("A", bound=Record)


class Stamp(Record):
    """Where something stands in the ledger."""

    entry: int
    time: str
    hash: Digest


class TaskInfo(Record):
    family: str
    author: str | None
    draft: bool
    digest: Digest
    """Of the public half."""


class SetInfo(Record):
    name: Name
    version: int
    digest: Digest
    description: str
    suite: str | None
    runtime: Runtime
    reason: str
    tasks: dict[str, TaskInfo]
    stamp: Stamp

    @property
    def ref(self) -> str:
        return f"{self.name}@{self.version}"


class Sets(Record):
    sets: tuple[SetInfo, ...]
    """Oldest first."""

    def get(self, ref: str) -> SetInfo | None:
        """`NAME@N`, or the latest version of `NAME`."""
        return next((found for found in reversed(self.sets) if ref in (found.name, found.ref)), None)

    def missing(self, ref: str, others: Sequence[str] = ()) -> str:
        known = [*others, *(info.ref if "@" in ref else info.name for info in self.sets)]
        mend = suggest(ref.rstrip("/").rpartition("/")[2], known)
        return f"`{ref}` is not a folder with a taskset.toml, or a shipped or sealed set. {mend}"


class Witness(Record):
    """What the ledger knows of a locked plan."""

    stamp: Stamp | None
    """None if it never saw this plan."""
    amendment: int = 0
    """How many locks with the same id came before it."""
    runs_before_amendment: int = 0


class Use(Record):
    runs: int
    gradings: int


class Receipt(Record):
    """A run's entry in the ledger, and what had happened before it."""

    stamp: Stamp
    uses: dict[str, Use]
    """For each task, earlier uses of the same issue and repo under any name."""
    same_plan: int
    """Earlier runs of this locked plan on this set."""
    sandbox: str
    """Where gradings run."""


class Graded(Record):
    stamp: Stamp
    cell: str
    set: str
    tree: Digest
    purpose: Purpose
    """A cell that was graded before, with another tree or version, comes back as a `regrade`."""
    verdict: Verdict


class History(Record):
    plan: Digest | None
    """None if the ledger has no such run."""
    gradings: tuple[Graded, ...] = ()


class Request(Record, Generic[A]):
    """Asking twice has the effect of asking once, so a request can be repeated after a drop."""

    answer: ClassVar[type[Record]]


class ListSets(Request[Sets]):
    answer = Sets
    ask: Literal["sets"] = "sets"


class FetchTask(Request[Task]):
    answer = Task
    ask: Literal["task"] = "task"
    set: Line
    task: Name


class Preregister(Request[Witness]):
    answer = Witness
    ask: Literal["preregister"] = "preregister"
    id: Line
    plan: Digest
    commit: Line | None = None


class FindPlan(Request[Witness]):
    answer = Witness
    ask: Literal["plan"] = "plan"
    plan: Digest


class OpenRun(Request[Receipt]):
    answer = Receipt
    ask: Literal["open"] = "open"
    run: Name
    set: Line
    tasks: Annotated[tuple[Name, ...], Field(min_length=1, max_length=MAX_TASKS)]
    plan: Digest
    lock: Digest | None = None


def _within_limits(changes: Changes) -> Changes:
    sizes = [len(file.data) for file in changes.values() if file]
    if problem := size_problem(max(len(sizes), len(changes) - len(sizes)), sum(sizes)):
        raise ValueError(problem)
    for path in changes:
        if problem := path_problem(path[: MAX_PATH_BYTES + 1]):  # cut, because it is split into parts
            raise ValueError(f"{path[:200]!r}: {problem}")
    return changes


class Grade(Request[Graded]):
    answer = Graded
    ask: Literal["grade"] = "grade"
    run: Name
    cell: Line
    set: Line
    task: Name
    changes: Annotated[Changes, AfterValidator(_within_limits)]
    """Against the task's repo."""
    purpose: Purpose = "cell"
    reason: Line = ""
    """For a regrade. One with a new reason runs the tests again."""


class FetchHistory(Request[History]):
    answer = History
    ask: Literal["history"] = "history"
    run: Name


RunnerRequest = ListSets | FetchTask | Preregister | FindPlan | OpenRun | Grade | FetchHistory


class Vault(Protocol):
    place: str
    """A folder or an ssh:// address, with no password in it."""

    def ask(self, request: Request[A]) -> A:
        """Raises InputError for a bad request, and VaultError when the vault cannot answer."""

    def close(self) -> None: ...
