"""Where attempts run: on this machine's threads, or on the workers of a Dask cluster."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import NamedTuple

from harness.attempt import Job, attempt
from harness.errors import FixsealError, InputError
from harness.events import Attempt
from harness.models import ModelSpec
from harness.sandbox import SandboxSpec, sandbox

DEFAULT_JOBS = 16
"""A cell mostly waits for its model, so this does not follow the number of cores."""


class Workers(NamedTuple):
    submit: Callable[[Job, threading.Event], Future[Attempt]]
    jobs: int


def preflight(spec: SandboxSpec, models: Sequence[ModelSpec]) -> None:
    """Raise now, before any money is spent, if this machine could not make attempts."""
    for model in models:
        model.check()
    spec.runtime.check()
    sandbox(spec).open().close()


@contextmanager
def workers(
    cluster: str | None, jobs: int | None, spec: SandboxSpec, models: Sequence[ModelSpec]
) -> Iterator[Workers]:
    if cluster:
        yield from _dask(cluster, jobs, spec, models)
        return
    preflight(spec, models)
    jobs = jobs or DEFAULT_JOBS
    pool = ThreadPoolExecutor(jobs)
    try:
        yield Workers(lambda job, cancel: pool.submit(attempt, job, cancel), jobs)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _problem(spec: SandboxSpec, models: Sequence[ModelSpec]) -> str | None:
    try:
        preflight(spec, models)
    except FixsealError as error:
        return str(error)
    return None


def _dask(
    address: str, jobs: int | None, spec: SandboxSpec, models: Sequence[ModelSpec]
) -> Iterator[Workers]:
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            "--cluster needs the extra `cluster`: run `pip install '.[cluster]'` in a clone."
        ) from None
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise InputError(f"No Dask scheduler answers at {address}: {error}") from None
    with client:
        threads = client.nthreads()
        if not threads:
            raise InputError(f"The scheduler at {address} has no workers. Start one with `dask worker`.")
        for worker, problem in client.run(_problem, spec, models, on_error="return").items():
            if problem:
                raise InputError(f"The worker {worker} cannot make attempts: {problem}")
        executor = client.get_executor(pure=False)
        # A cell is also in flight while it is graded here, so a few more than the workers' threads are.
        yield Workers(lambda job, _: executor.submit(attempt, job), jobs or sum(threads.values()) + 4)
