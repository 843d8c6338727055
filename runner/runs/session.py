"""What `evaluate`, `resume` and `next_batch` share: checks before the money is spent, the work, the close."""

import functools
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path

from harness import console
from harness.attempt import Job
from harness.errors import InputError, MismatchError
from harness.files import now
from harness.sandbox import SandboxSpec
from harness.sandbox.box import OUTPUT_BYTES
from runner.plan.arm import Control
from runner.plan.config import Options
from runner.plan.experiment import Plan
from runner.records import Cell, Summary
from runner.report.page import write_page
from runner.results.cache import remembered
from runner.results.result import Result
from runner.runs.executors import Needs, Workers, workers
from runner.runs.schedule import Schedule
from runner.stats import intervals
from runner.store import RunFolder
from sealer.source import Source, load_set, locate
from sealer.vault.protocol import FetchTask, SetInfo, Vault

_MAX_RESERVE_BYTES = 128 << 20


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during a run. Every finished attempt is saved in `folder`."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder


def progress(options: Options, title: str) -> AbstractContextManager[console.Advance]:
    return nullcontext(lambda done, total, detail="": None) if options.quiet else console.progress(title)


def tell(options: Options, text: str) -> None:
    if not options.quiet:
        console.warn(text)


def check_caps(plan: Plan, max_cost: float | None) -> None:
    for name, arm in plan.arms.items():
        if (plan.budget.cost or max_cost) and arm.agent.kind == "loop" and not arm.agent.model.priced:
            raise InputError(
                f"A cap on cost needs a price, and the model of `{name}` has none. Under [model], "
                "add `price = { input = ..., output = ... }` for a million tokens."
            )
        if plan.budget.cost and arm.agent.kind == "command":
            raise InputError(
                f"`{name}` is a command, whose cost is known only when it ends. Use --max-cost instead."
            )


class Session:
    """`options` has its `taskset` and `sandbox` set. Only the arms of `plan` can make attempts."""

    def __init__(
        self, options: Options, plan: Plan, info: SetInfo, vault: Vault, private: list[Path]
    ) -> None:
        self.options, self.info, self.vault = options, info, vault
        self.plan = plan.model_copy(update={"arms": {name: arm.pinned() for name, arm in plan.arms.items()}})
        self.spec = SandboxSpec(kind=options.sandbox, runtime=info.runtime, private=tuple(private))
        self._loading = threading.Thread(target=intervals.load)

    def fixes(self, tasks: tuple[str, ...]) -> dict[str, Source]:
        """The controls replay fixes, which only a folder can give."""
        replaying = [
            n for n, a in self.plan.arms.items() if isinstance(a.agent, Control) and a.agent.replays != "idle"
        ]
        if not replaying:
            return {}
        if not (folder := locate(str(self.options.taskset))):
            raise InputError(
                f"The control `{replaying[0]}` replays a fix, so it needs the task set as a folder."
            )
        return {source.id: source for source in load_set(folder, list(tasks)).sources}

    @contextmanager
    def workers(self) -> Iterator[Workers]:
        check_caps(self.plan, self.options.max_cost)
        agents = {name: arm.agent for name, arm in self.plan.arms.items()}
        if self.options.cluster and (python := [n for n, a in agents.items() if a.kind == "function"]):
            raise InputError(
                f"`{python[0]}` is a Python agent, which runs only in this process. "
                "Leave out `cluster`, or make it a command arm."
            )
        models = [agent.model for agent in agents.values() if agent.kind == "loop"]
        commands = [agent for agent in agents.values() if agent.kind == "command"]
        self._loading.start()
        needs = Needs(self.spec, (*models, *commands))
        # A wait in such a server's queue would pass for the agent's own time.
        serial = any(arm.model and arm.model.endpoint.provider.serial for arm in self.plan.arms.values())
        with workers(self.options.cluster, self.options.jobs or (1 if serial else None), needs) as ready:
            yield ready

    def reserve(self, ready: Workers) -> int:
        """Room on the disk for the records of every cell in flight, if each call gave its longest output."""
        cells = self.plan.cells(len(self.info.tasks))
        votes = max((arm.vote for arm in self.plan.arms.values()), default=1)
        each = votes * (self.plan.budget.calls + 8) * OUTPUT_BYTES
        return min((min(ready.jobs, cells) + 1) * each, _MAX_RESERVE_BYTES)

    def work(self, folder: RunFolder, ready: Workers, fixes: dict[str, Source]) -> Result:
        """Finish the cells of a folder that this process holds."""
        try:
            schedule = Schedule(
                folder,
                self.vault,
                functools.partial(self._job, folder, fixes),
                ready.submit,
                self.options.max_cost,
            )
            for id in dict.fromkeys(cell.task for cell in schedule.unattempted):
                if not folder.has_task(id):
                    task = self.vault.ask(FetchTask(set=self.info.ref, task=id))
                    if task.digest != folder.run.set.tasks[id].digest:
                        raise MismatchError(
                            f"{self.vault.place} gave another task `{id}` than the run began with."
                        )
                    folder.add_task(task)
            with progress(self.options, "cells") as advance:
                schedule.run(ready.jobs, advance)
            folder.reserve.release()  # on a full disk, that is room for the report
            self._loading.join()
            return close(folder, schedule.halted)
        except KeyboardInterrupt:
            raise Interrupted(folder.path) from None

    def _job(self, folder: RunFolder, fixes: dict[str, Source], cell: Cell) -> Job:
        arm, task = self.plan.arms[cell.arm], folder.task(cell.task)
        agent = arm.agent_for(task, cell.repeat, fixes.get(cell.task))
        return Job(task, agent, arm.opening(task), self.plan.budget, self.spec, arm.vote)


def close(folder: RunFolder, halted: str | None = None) -> Result:
    """Summarize a folder that this process holds, and write its summary and its report."""
    result = remembered(folder)
    problems = [f"The run stopped early. {halted}"] if halted and not result.complete else []
    try:
        folder.add_summary(Summary(time=now(), files=folder.files(), figures=figures(result)))
        write_page(folder, result, folder.path / "report.html")
    except OSError as error:
        problems.append(f"Cannot write the report into {folder.path}: {error.strerror}.")
    return result.model_copy(update={"warnings": (*problems, *result.warnings)})


def figures(result: Result) -> dict[str, float | str | None]:
    """The statistics that `verify` computes again."""
    found: dict[str, float | str | None] = {}
    for name, arm in result.arms.items():
        found |= {
            f"{key} of {name}": getattr(arm, key)
            for key in ("solved", "failed", "void", "rate", "low", "high")
        }
    for pair in result.comparisons:
        found |= {
            f"{key} of {pair.a} - {pair.b}": getattr(pair, key) for key in ("difference", "low", "high", "p")
        }
    decisions = {"decision": result.decision, "corrected decision": result.corrected_decision}
    return found | {name: decision.outcome if decision else None for name, decision in decisions.items()}
