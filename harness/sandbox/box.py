"""The host's end of one box: a fresh set of processes and files, served by the guest."""

import contextlib
import json
import os
import socket
import threading
import time
from collections.abc import Callable, Sequence
from typing import Literal, Protocol, Self

from pydantic import ValidationError

from harness.errors import InputError, SandboxError
from harness.guest.folder import MAX_BYTES
from harness.guest.wire import REPO
from harness.records import Record
from harness.tree import Changes, Tree

OUTPUT_BYTES = 16 << 10
CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

_MAX_REPLY_BYTES = 3 * MAX_BYTES
_START_SECONDS = 120
_TURN_SECONDS = 1.0
_turns = threading.Semaphore(CORES + 1)


class Channel(Protocol):
    """A stream to the guest. A socket is one."""

    def sendall(self, data: bytes, /) -> None: ...
    def recv(self, size: int, /) -> bytes: ...
    def settimeout(self, seconds: float, /) -> None: ...
    def shutdown(self, how: int, /) -> None: ...
    def close(self) -> None: ...


class Outcome(Record):
    """How a command ended."""

    status: int
    output: str
    limit: Literal["time", "memory", "died"] | None
    """Why it was ended early. After `died` the box is gone, and the command is to blame."""
    seconds: float
    """Time spent computing or asleep, without the time spent waiting for a free core."""
    cpu: float
    report: str = ""
    changes: Changes = {}
    left_out: dict[str, str] = {}
    too_large: str | None = None


class Box:
    """`fault` names a failure of the sandbox around the box, if there has been one."""

    def __init__(self, channel: Channel, fault: Callable[[], str | None]) -> None:
        self._channel, self._fault = channel, fault
        self.tree = Tree()
        """What the box's repo held when the host last heard."""
        try:
            greeting = json.loads(self._receive(_START_SECONDS))
        except (OSError, ValueError) as error:
            greeting = {"error": fault() or str(error)}
        if "ready" not in greeting:
            self.close()
            raise SandboxError(f"The sandbox did not start: {greeting['error']}")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """The guest exits when its channel closes, and the kernel ends the box with it."""
        with contextlib.suppress(OSError):
            self._channel.shutdown(socket.SHUT_RDWR)  # this also wakes a thread that waits for a reply
        self._channel.close()

    def run(self, tree: Tree, command: str, seconds: float, pythonpath: Sequence[str] = ()) -> Outcome:
        """Bring the repo to `tree` and run a shell command in it. `self.tree` is then what it left."""
        outcome = self._ask(tree, {"command": command}, seconds, None, pythonpath)
        try:
            self.tree = tree.changed(outcome.changes, outcome.left_out)
        except InputError as error:
            return outcome.model_copy(update={"too_large": str(error)})
        return outcome

    def call(
        self, tree: Tree, argument: object, seconds: float, cpu: float, pythonpath: Sequence[str] = ()
    ) -> Outcome:
        """Bring the repo to `tree` and run the sandbox's program on a JSON value, in a warm process."""
        return self._ask(tree, {"argument": argument}, seconds, cpu, pythonpath)

    def _ask(
        self, tree: Tree, job: dict[str, object], seconds: float, cpu: float | None, pythonpath: Sequence[str]
    ) -> Outcome:
        changes = {path: file and file.encode() for path, file in self.tree.changes_to(tree).items()}
        request = job | {
            "changes": changes,
            "limits": {"seconds": seconds, "cpu": cpu, "output": OUTPUT_BYTES},
            "environment": {"PYTHONPATH": ":".join([*(f"{REPO}/{path}" for path in pythonpath), REPO])},
        }
        self.tree = tree
        try:
            # Steps queue for a core. A slow one gives up its turn, so a sleeper holds nobody back.
            with _turns:
                self._channel.settimeout(_START_SECONDS)
                self._channel.sendall(json.dumps(request).encode() + b"\n")
                start = self._first_bytes()
            # The guest enforces the limit. This deadline only catches a guest that has stopped.
            return Outcome.model_validate_json(self._receive(50 * seconds + _START_SECONDS, start))
        except (OSError, ValidationError):
            self.close()
            if fault := self._fault():
                raise SandboxError(f"The sandbox failed: {fault}") from None
            return Outcome(status=-9, output="", limit="died", seconds=0, cpu=0)

    def _first_bytes(self) -> bytes:
        self._channel.settimeout(_TURN_SECONDS)
        try:
            return self._channel.recv(1 << 16)
        except TimeoutError:
            return b""

    def _receive(self, seconds: float, start: bytes = b"") -> bytes:
        deadline, line = time.monotonic() + seconds, bytearray(start)
        while not line.endswith(b"\n"):
            self._channel.settimeout(max(deadline - time.monotonic(), 0.001))
            chunk = self._channel.recv(1 << 16)
            if not chunk or len(line) > _MAX_REPLY_BYTES:
                raise ConnectionError("the guest hung up")
            line += chunk
        return bytes(line)
