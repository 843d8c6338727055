"""Run one attempt. This is all that an executor does, on this machine or another."""

import threading
from concurrent.futures import Future, wait
from contextlib import closing
from dataclasses import dataclass

from harness.agents import Agent, vote
from harness.clock import Cancelled, Clock
from harness.errors import InfrastructureError
from harness.events import Attempt, Message, Stop
from harness.sandbox import SandboxSpec
from harness.task import Task
from harness.tool import Budget, Tool

GRACE = 3.0
"""The seconds that a cancelled attempt gets to clean up."""
_STOPPED = "The run was stopped during this attempt."


@dataclass(frozen=True)
class Job:
    task: Task
    agent: Agent
    opening: tuple[Message, ...]
    budget: Budget
    sandbox: SandboxSpec
    votes: int = 1


def attempt(job: Job, cancel: threading.Event | None = None) -> Attempt:
    ballots = [_once(job, cancel)]
    while len(ballots) < job.votes and not ballots[-1].void:
        ballots.append(_once(job, cancel))
    return vote.elect(ballots, job.task, job.sandbox, job.budget) if job.votes > 1 else ballots[0]


def _once(job: Job, cancel: threading.Event | None) -> Attempt:
    clock = Clock(job.budget.seconds, cancel)
    tool = Tool(job.task, job.budget, job.sandbox, clock)
    ended: Future[Stop] = Future()

    def work() -> None:
        try:
            with closing(tool):
                stop = job.agent.run(job.opening, tool)
                tool.spent()  # its last command may have used up the time
            ended.set_result(stop)
        except BaseException as error:
            ended.set_exception(error)

    # A command in the sandbox does not see a cancellation, and what was spent before it must be saved.
    threading.Thread(target=work, daemon=True).start()
    while not (clock.cancelled or ended.done()):
        wait([ended], 0.5)
    stop: Stop = "error"
    failure: InfrastructureError | None = InfrastructureError(_STOPPED)
    if wait([ended], GRACE).done:
        try:
            stop, failure = ended.result(), tool.failure
        except InfrastructureError as error:
            failure = error
        except Cancelled:
            pass
    log = Attempt(events=tuple(tool.events), stop=stop, tree="")
    return Attempt(
        events=log.events,
        stop=tool.stop or stop,
        tree=log.final(job.task.repo).digest,  # an abandoned command may change the tool's tree meanwhile
        seconds=clock.worked,
        waited=clock.waited,
        notes=tuple(tool.notes),
        void=failure and str(failure),
        fatal=bool(failure and failure.fatal),
    )
