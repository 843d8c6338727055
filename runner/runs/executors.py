"""Where attempts run: on this machine's threads, or on the workers of a Dask cluster."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from importlib.util import find_spec
from typing import NamedTuple

from harness.agents.command import Command
from harness.agents.replay import Replay
from harness.attempt import Job, attempt
from harness.errors import InputError
from harness.events import Attempt
from harness.models import ModelSpec
from harness.sandbox import SandboxSpec, sandbox

DEFAULT_JOBS = 16
"""A cell mostly waits for its model, so this does not follow the number of cores."""


class Workers(NamedTuple):
    submit: Callable[[Job, threading.Event], Future[Attempt]]
    jobs: int


class Needs(NamedTuple):
    """What a run asks of each machine that makes its attempts."""

    sandbox: SandboxSpec
    agents: tuple[ModelSpec | Command, ...]

    def check(self) -> None:
        """Raise now, before any money is spent, if this machine could not make attempts."""
        for agent in self.agents:
            agent.check()
        self.sandbox.runtime.check()
        sandbox(self.sandbox).open().close()


@contextmanager
def workers(address: str | None, jobs: int | None, needs: Needs) -> Iterator[Workers]:
    if not address:
        needs.check()
        with _threads(attempt, jobs or DEFAULT_JOBS) as here:
            yield here
        return
    if not find_spec("distributed"):
        raise InputError("--cluster needs the extra `cluster`: run `pip install '.[cluster]'` in a clone.")
    from runner.runs.cluster import connect

    with (
        connect(address, needs.check) as cluster,
        # A cell is also in flight while it is graded here, so more are than the workers have threads.
        _threads(cluster.attempt, jobs or cluster.threads + DEFAULT_JOBS) as there,
        _threads(_control, DEFAULT_JOBS) as here,
    ):
        # A control holds a fix, which no worker may see.
        yield there._replace(
            submit=lambda job, cancel: (here if isinstance(job.agent, Replay) else there).submit(job, cancel)
        )


def _control(job: Job, cancel: threading.Event) -> Attempt:
    job.sandbox.runtime.check()  # only the workers were checked
    return attempt(job, cancel)


@contextmanager
def _threads(run: Callable[[Job, threading.Event], Attempt], jobs: int) -> Iterator[Workers]:
    pool = ThreadPoolExecutor(jobs)
    try:
        yield Workers(lambda job, cancel: pool.submit(run, job, cancel), jobs)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
