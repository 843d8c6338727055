"""Run one attempt. This is all that an executor does, on this machine or another."""

import threading
from contextlib import closing
from dataclasses import dataclass

from harness.agents import Agent, vote
from harness.clock import Clock
from harness.errors import InfrastructureError
from harness.events import Attempt, Message, Stop
from harness.sandbox import SandboxSpec
from harness.task import Task
from harness.tool import Budget, Tool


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
    stop: Stop = "error"
    with closing(Tool(job.task, job.budget, job.sandbox, clock)) as tool:
        try:
            stop = job.agent.run(job.opening, tool)
        except InfrastructureError as error:
            tool.failure = error
    return Attempt(
        events=tuple(tool.events),
        stop=tool.stop or stop,
        tree=tool.tree.digest,
        seconds=clock.worked,
        waited=clock.waited,
        notes=tuple(tool.notes),
        void=tool.failure and str(tool.failure),
        fatal=bool(tool.failure and tool.failure.fatal),
    )
