"""The host's end of a confined program."""

import json
import os
import select
import shutil
import signal
import socket
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from harness.agents.command.view import View
from harness.errors import SandboxError
from harness.guest.wire import GUEST, NOBODY
from harness.records import Record
from harness.sandbox import mounts, runtime

INSIDE = Path(__file__).parent / "inside"
PYTHON = (str(runtime.INTERPRETER), "-E", "-S", "-X", "utf8", "-m")
"""Runs a module of `inside`, as `_program.NAME`, from the folder GUEST."""

MAX_MEMORY = 4 << 30

_PATIENCE_SECONDS = 120


class Ending(Record):
    status: int
    stdout: str
    stderr: str
    out_of_memory: bool
    report: str | None = None
    report_problem: str | None = None


class Process:
    """Secrets travel over the socket, so no command line holds one and none is written to disk."""

    def __init__(self, view: View) -> None:
        command = _bubblewrap(view)
        self._held = ExitStack()
        self._errors = self._held.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        self._socket, theirs = socket.socketpair()
        self._held.enter_context(self._socket).settimeout(_PATIENCE_SECONDS)
        try:
            with theirs:
                self._bwrap = subprocess.Popen(
                    command,
                    stdin=theirs.fileno(),
                    stdout=self._errors,
                    stderr=self._errors,
                    env={},
                    cwd="/",
                    start_new_session=True,
                )
        except OSError as error:
            self._held.close()
            raise SandboxError(f"The agent cannot be confined: bwrap: {error.strerror}") from None

    def start(
        self, command: Sequence[str], folder: str, env: Mapping[str, str], stdin: str = "", system: str = ""
    ) -> None:
        order = {"command": command, "folder": folder, "env": env, "stdin": stdin, "system": system}
        with suppress(OSError):
            self._socket.sendall(json.dumps(order | {"memory": MAX_MEMORY}).encode() + b"\n")
            if self._socket.recv(1):
                return
        raise SandboxError(f"The agent's confinement did not start: {self._fault()}")

    def ended(self, seconds: float) -> bool:
        poll = select.poll()
        poll.register(self._socket, select.POLLIN)
        return bool(poll.poll(seconds * 1000))

    def finish(self) -> Ending:
        """End the program if it still runs: SIGTERM, and a moment later SIGKILL."""
        with suppress(OSError, ValueError), self._socket.makefile("rb") as answer:
            self._socket.shutdown(socket.SHUT_WR)
            return Ending.model_validate(json.load(answer))
        # The program had started, so this may be its doing, and must not make the attempt void.
        return Ending(status=-signal.SIGKILL, stdout="", stderr=self._fault(), out_of_memory=False)

    def close(self) -> None:
        """On return no process of the program's is left."""
        self._held.close()
        try:
            self._bwrap.wait(_PATIENCE_SECONDS)
        except subprocess.TimeoutExpired:
            os.killpg(self._bwrap.pid, signal.SIGKILL)
            self._bwrap.wait()

    def _fault(self) -> str:
        self._errors.seek(0)
        said = self._errors.read().decode(errors="replace").strip()
        if "Unknown option --size" in said:
            return "it needs bubblewrap 0.7 or later, to limit its disk. Put a newer `bwrap` first on PATH."
        return said.rpartition("\n")[2] or "it ended without a word"


def _bubblewrap(view: View) -> list[str]:
    if os.getuid() == 0:  # `inside.privileges` gives these up
        user = ["--cap-drop", "ALL"]
        for name in ("SETUID", "SETGID", "SETFCAP", "SYS_ADMIN", "DAC_OVERRIDE"):
            user += ["--cap-add", f"CAP_{name}"]
    else:
        user = ["--unshare-user", "--uid", str(NOBODY), "--gid", str(NOBODY)]
    return [
        shutil.which("bwrap") or "bwrap",
        *user,
        *("--unshare-pid", "--unshare-ipc", "--unshare-uts", "--unshare-cgroup-try"),
        *("--as-pid-1", "--hostname", "localhost"),
        *view.arguments(),
        *mounts.bind(runtime.guest(INSIDE), GUEST),
        *("--chdir", GUEST, *PYTHON, "_program"),
    ]
