"""Work through a run's cells: attempt, save, grade, save. Only attempts go to the executor."""

import threading
from collections import Counter, deque
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait

from harness.attempt import GRACE, Job
from harness.errors import FixsealError, InfrastructureError
from harness.events import Attempt
from harness.files import now
from harness.tree import Tree
from runner.records import Cell, Scoring
from runner.store import RunFolder
from sealer.vault.protocol import Grade, Graded, Purpose, Vault

_OUTAGE = 20
"""After this many voids in a row, no further cell starts."""


def ask_verdict(
    folder: RunFolder,
    vault: Vault,
    set: str,
    cell: Cell,
    tree: Tree,
    purpose: Purpose = "cell",
    reason: str = "",
) -> Graded:
    changes = folder.task(cell.task).repo.changes_to(tree)
    where = {"run": folder.run.id, "cell": str(cell), "set": set, "task": cell.task}
    return vault.ask(Grade(**where, changes=changes, purpose=purpose, reason=reason))


class Schedule:
    """Finishes the cells that have no verdict. `halted` says why it stopped short, if it did."""

    def __init__(
        self,
        folder: RunFolder,
        vault: Vault,
        job_for: Callable[[Cell], Job],
        submit: Callable[[Job, threading.Event], Future[Attempt]],
        max_cost: float | None,
    ) -> None:
        self.halted: str | None = None
        self._folder, self._vault, self._job_for, self._submit = folder, vault, job_for, submit
        self._max_cost = max_cost
        self._cancel = threading.Event()
        self._tally: Counter[str] = Counter()
        self._spent, self._voids_in_a_row = 0.0, 0
        self._dearest: dict[str, float] = {}
        self._lock = threading.Lock()

        self._state = folder.state()
        self.ungraded: deque[Cell] = deque()
        self.unattempted: deque[Cell] = deque()
        for cell in folder.run.cells():
            records = folder.cell(cell)
            for attempt in records.attempts:
                self._count(cell, attempt)
            if cell.task not in self._state.dropped and not records.gradings(self._state.corrections):
                (self.ungraded if records.attempt else self.unattempted).append(cell)

    def run(self, jobs: int, advance: Callable[[int, int, str], None]) -> None:
        total = len(self.ungraded) + len(self.unattempted)
        running: dict[Future[str], Cell] = {}
        # These threads mostly wait. Steps that need a core queue for one in the sandbox's client.
        pool = ThreadPoolExecutor(jobs)
        try:
            while True:
                while len(running) < jobs and (cell := self._next(list(running.values()))):
                    running[pool.submit(self._work, cell)] = cell
                if not running:
                    break
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    del running[future]
                    self._tally[future.result()] += 1
                tally = ", ".join(
                    f"{count} {status}" for status, count in sorted(self._tally.items(), reverse=True)
                )
                advance(
                    self._tally.total(), total, tally + (f", cost {self._spent:.4g}" if self._spent else "")
                )
        finally:
            self._cancel.set()
            wait(running, timeout=GRACE + 10)  # each attempt is saved, a cancelled one as a void
            pool.shutdown(wait=False, cancel_futures=True)

    def _next(self, running: list[Cell]) -> Cell | None:
        if self._folder.reserve.touched:
            self.halted = self.halted or f"The disk that holds {self._folder.path} is full."
        if self.halted or not (self.ungraded or self.unattempted):
            return None
        if self.ungraded:
            return self.ungraded.popleft()
        if self._max_cost:
            # Each cell in flight is reckoned at the dearest of its arm so far.
            reckoned = sum(self._dearest.get(cell.arm, self._max_cost) for cell in running)
            if self._spent + reckoned >= self._max_cost:
                if not running:
                    self.halted = (
                        f"The run has cost {self._spent:.4g}, and its cap is {self._max_cost:g}. "
                        "To go on, resume with a higher --max-cost."
                    )
                return None
        return self.unattempted.popleft()

    def _work(self, cell: Cell) -> str:
        try:
            attempt = self._folder.cell(cell).attempt or self._attempt(cell)
            status = "void" if attempt.void else self._grade(cell, attempt)
        except OSError as error:
            self.halted = self.halted or f"Cannot write to {self._folder.path}: {error.strerror}."
            return "void"
        with self._lock:
            self._voids_in_a_row = self._voids_in_a_row + 1 if status == "void" else 0
            if self._voids_in_a_row >= _OUTAGE:
                self.halted = self.halted or f"{_OUTAGE} cells in a row were void."
        return status

    def _attempt(self, cell: Cell) -> Attempt:
        job = self._job_for(cell)
        try:
            attempt = self._submit(job, self._cancel).result()
        except Exception as error:  # a lost worker, or a fault of ours: neither is the agent's
            if self._cancel.is_set():
                raise
            attempt = Attempt(
                stop="error", tree=job.task.repo.digest, void=f"The attempt failed: {error!r}"[:500]
            )
        self._folder.add_attempt(cell, attempt)
        with self._lock:
            self._count(cell, attempt)
            if attempt.fatal:
                self.halted = self.halted or attempt.void
            elif not attempt.void:
                free = self._folder.run.plan.arms[cell.arm].agent.kind in ("control", "predictions")
                if self._max_cost and attempt.cost is None and not free:
                    self.halted = f"The cost of {cell} is unknown, so --max-cost cannot be kept."
        return attempt

    def _count(self, cell: Cell, attempt: Attempt) -> None:
        self._spent += attempt.spent
        if not attempt.void:
            self._dearest[cell.arm] = max(self._dearest.get(cell.arm, 0), attempt.spent)

    def _grade(self, cell: Cell, attempt: Attempt) -> str:
        tree = attempt.final(self._folder.task(cell.task).repo)
        try:
            graded, void = ask_verdict(self._folder, self._vault, self._state.set.ref, cell, tree), None
        except FixsealError as error:
            graded, void = None, str(error)
            if not isinstance(error, InfrastructureError):
                self.halted = self.halted or void
        self._folder.add_scoring(
            cell, Scoring(time=now(), correction=self._state.corrections, graded=graded, void=void)
        )
        return graded.verdict.status if graded else "void"
