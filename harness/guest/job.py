"""Watch one command to its end: collect its output, hold it to its limits, and leave no process."""

import contextlib
import os
import select
import signal
import socket
import time
from collections.abc import Callable
from typing import Any

from .meter import Meter

_SAMPLE_SECONDS = 0.05


class Output:
    """The head and the tail of a stream, in bounded memory."""

    def __init__(self, limit: int) -> None:
        self.half, self.head, self.tail, self.total = limit // 2, b"", b"", 0

    def add(self, data: bytes) -> None:
        room = self.half - len(self.head)
        self.head += data[:room]
        self.tail = (self.tail + data[room:])[-self.half :]
        self.total += len(data)

    def text(self) -> str:
        cut = self.total - len(self.head) - len(self.tail)
        marker = f"\n[... {cut:,} bytes left out ...]\n".encode() if cut else b""
        return (self.head + marker + self.tail).decode(errors="replace")


class Job:
    """`writer` is the command's stdout and stderr. `on` adds something else to listen for."""

    def __init__(self, host: int, child_signals: int, limits: dict[str, Any]) -> None:
        assert os.getpid() == 1, "a job ends by killing every process that it can see"
        self.limits = limits
        self.meter = Meter()
        self.output = Output(limits["output"])
        self.reader, self.writer = os.pipe()
        self.statuses: dict[int, int] = {}
        self.shims: dict[int, socket.socket] = {}
        """For each warm pytest, the connection of the shim that waits for it."""
        self._poll = select.poll()
        self._handlers: dict[int, Callable[[], object]] = {}
        self.on(self.reader, self._read)
        self.on(child_signals, lambda: self._signalled(child_signals))
        self.on(host, lambda: os._exit(0))  # the host says nothing during a job, so it is gone

    def on(self, descriptor: int, handler: Callable[[], object], events: int = select.POLLIN) -> None:
        self._handlers[descriptor] = handler
        self._poll.register(descriptor, events)

    def _off(self, descriptor: int) -> None:
        if self._handlers.pop(descriptor, None):
            self._poll.unregister(descriptor)

    def tie(self, pid: int, shim: socket.socket) -> None:
        """Make a warm pytest die with its shim, as under `timeout 5 pytest`."""

        def hung_up() -> None:
            self._off(shim.fileno())
            with contextlib.suppress(ProcessLookupError):
                os.killpg(pid, signal.SIGKILL)

        self.shims[pid] = shim
        self.on(shim.fileno(), hung_up, select.POLLRDHUP)

    def wait(self, pid: int) -> dict[str, Any]:
        os.close(self.writer)
        limit = None
        while pid not in self.statuses and not limit:
            for descriptor, _ in self._poll.poll(_SAMPLE_SECONDS * 1000):
                if handler := self._handlers.get(descriptor):
                    handler()
            if time.monotonic() - self.meter.sampled >= _SAMPLE_SECONDS:
                limit = self._limit()
        self._kill_all()
        self.meter.sample(ended=True)
        os.set_blocking(self.reader, False)
        with contextlib.suppress(BlockingIOError):
            while self.reader in self._handlers:
                self._read()
        os.close(self.reader)
        return {
            "status": self.statuses[pid],
            "output": self.output.text(),
            "limit": limit,
            "seconds": self.meter.seconds,
            "cpu": self.meter.cpu,
        }

    def _limit(self) -> str | None:
        self.meter.sample()
        if self.meter.exceeds(self.limits["memory"]):
            return "memory"
        cpu = self.limits["cpu"]
        return (
            "time" if self.meter.seconds > self.limits["seconds"] or (cpu and self.meter.cpu > cpu) else None
        )

    def _read(self) -> None:
        if data := os.read(self.reader, 1 << 16):
            self.output.add(data)
        else:
            self._off(self.reader)

    def _signalled(self, child_signals: int) -> None:
        os.read(child_signals, 4096)
        self._reap()

    def _reap(self, flags: int = os.WNOHANG) -> None:
        with contextlib.suppress(ChildProcessError):
            while (ended := os.waitpid(-1, flags))[0]:
                pid, status = ended[0], os.waitstatus_to_exitcode(ended[1])
                self.statuses[pid] = status
                if shim := self.shims.pop(pid, None):
                    self._off(shim.fileno())
                    with shim, contextlib.suppress(OSError):
                        shim.send(b"%d" % status, socket.MSG_DONTWAIT)

    def _kill_all(self) -> None:
        with contextlib.suppress(ProcessLookupError):
            os.kill(-1, signal.SIGKILL)  # the box's own process namespace, less process 1
        self._reap(0)
