"""Attempts on a Dask cluster: the runner's end, and then what runs on a worker."""

import asyncio
import importlib.metadata
import logging
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, wait
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

import dask.config
from dask.utils import parse_timedelta
from distributed import Client, KilledWorker, get_worker

from harness.attempt import Job, attempt
from harness.errors import FixsealError, InputError
from harness.events import Attempt

_POLL_SECONDS = 0.5
_CONNECT_SECONDS = 10


@contextmanager
def connect(address: str, check: Callable[[], None]) -> Iterator["Cluster"]:
    """Raises InputError unless `check` passes on every worker."""
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)  # the run reports a lost scheduler
    # In two steps, to close one that failed. Left half open, it hangs the interpreter's exit.
    client = object.__new__(Client)
    try:
        Client.__init__(client, address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError, ImportError, AssertionError) as error:
        with suppress(AttributeError):  # it failed before it had anything to close
            client.close()
        cause = str(error.__cause__ or error).partition("\n")[0]
        raise InputError(
            f"Cannot connect to a Dask scheduler at {address}: {cause}\n"
            "Check the address, and for tls:// the certificates in Dask's configuration."
        ) from None
    with client:
        cluster = Cluster(client, address, _Run(check))
        try:
            yield cluster
        finally:
            cluster.close()


class Cluster:
    def __init__(self, client: Client, address: str, run: "_Run") -> None:
        self._client, self._address, self._run = client, address, run
        self.threads: int = sum(client.nthreads().values())
        if not self.threads:
            raise InputError(f"The scheduler at {address} has no workers. Start one with `dask worker`.")
        self._check()
        self._executor = client.get_executor(pure=False)
        self._lost: str | None = None
        self._gone = f"The connection to the scheduler at {address} was lost."
        self._stopping, self._closed = threading.Event(), threading.Event()
        threading.Thread(target=self._watch, daemon=True).start()

    def attempt(self, job: Job, cancel: threading.Event) -> Attempt:
        """Dask itself starts the attempts of a dead worker again on another."""
        try:
            future = self._executor.submit(_attempt, self._run, job)
            while not wait([future], _POLL_SECONDS).done:
                if cancel.is_set():
                    self._stopping.set()
                if self._lost or self._closed.is_set():
                    return _void(job, self._lost or self._gone)
            made: Attempt = future.result()
        except KilledWorker:
            return _void(job, "Each worker that began this attempt died.", fatal=False)
        except CancelledError:
            return _void(job, self._gone)
        return made

    def close(self) -> None:
        self._closed.set()

    def _check(self) -> None:
        # Through the standard library, because another version may not know the functions of this one.
        version = importlib.metadata.version
        found = self._client.run(version, "fixseal", on_error="return")
        versions = {f"The worker {worker}": theirs for worker, theirs in found.items()}
        try:  # the scheduler unpickles each job
            versions["The scheduler"] = self._client.run_on_scheduler(version, "fixseal")
        except importlib.metadata.PackageNotFoundError as error:
            versions["The scheduler"] = error
        for who, theirs in versions.items():
            if problem := self._run.mismatch(theirs):
                raise InputError(f"{who} cannot be used: {problem}")
        for worker, problem in self._client.run(_examine, self._run, on_error="return").items():
            if problem:
                raise InputError(f"The worker {worker} cannot be used: {problem}")

    def _watch(self) -> None:
        """Dask would wait for ever for a worker, and cannot stop a task that has begun."""
        patience = parse_timedelta(dask.config.get("distributed.comm.timeouts.connect"))
        seen = time.monotonic()
        while not (self._closed.wait(_POLL_SECONDS) or self._lost):
            try:
                if self._stopping.is_set():
                    self._client.run(_stop, self._run, on_error="ignore")
                if self._client.nthreads():
                    seen = time.monotonic()
                elif time.monotonic() > seen + patience:
                    self._lost = f"The scheduler at {self._address} has had no worker for {patience:g} s."
            except Exception:  # a closed client raises several kinds
                self._lost = self._gone


def _void(job: Job, why: str, fatal: bool = True) -> Attempt:
    return Attempt(stop="error", tree=job.task.repo.digest, void=why, fatal=fatal)


@dataclass(frozen=True)
class _Run:
    """What a worker is told of a run, with each job."""

    check: Callable[[], None]
    version: str = field(default_factory=lambda: importlib.metadata.version("fixseal"))
    id: str = field(default_factory=lambda: uuid.uuid4().hex)

    def mismatch(self, theirs: object) -> str | None:
        if theirs == self.version:
            return None
        has = f"fixseal {theirs}" if isinstance(theirs, str) else f"no fixseal ({theirs})"
        return f"It has {has}, and the runner has {self.version}. Install the same version on both."


_stops: dict[str, threading.Event] = {}
_problems: dict[str, str | None] = {}
_checking = threading.Lock()


def _problem(run: _Run) -> str | None:
    """Found once for a run. A worker that joins in mid-run finds it before its first attempt."""
    with _checking:
        if run.id not in _problems:
            try:
                if not (problem := run.mismatch(importlib.metadata.version("fixseal"))):
                    run.check()
            except FixsealError as error:
                problem = str(error)
            _problems[run.id] = problem
        return _problems[run.id]


async def _examine(run: _Run) -> str | None:
    """Off the worker's event loop: building an image can take longer than a worker may be silent."""
    return await asyncio.to_thread(_problem, run)


def _stop(run: _Run) -> None:
    _stops.setdefault(run.id, threading.Event()).set()


def _attempt(run: _Run, job: Job) -> Attempt:
    if problem := _problem(run):
        return _void(job, f"The worker {get_worker().address} cannot be used: {problem}")
    return attempt(job, _stops.setdefault(run.id, threading.Event()))
