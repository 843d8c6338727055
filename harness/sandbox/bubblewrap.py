"""The bubblewrap sandbox: one warm parent that holds no task data, and forks a box for each use."""

import functools
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import threading

from harness.errors import SandboxError
from harness.guest.wire import GUEST, NOBODY, REPO, RUNTIME
from harness.sandbox import mounts, runtime
from harness.sandbox.base import SandboxSpec
from harness.sandbox.box import Box


@functools.cache
def problem() -> str | None:
    """Why bubblewrap cannot be used here, and how to mend that."""
    if sys.platform != "linux":
        return "bubblewrap needs Linux."
    if not shutil.which("bwrap"):
        return "bubblewrap is not installed: run `sudo apt-get install bubblewrap`, or the like."
    # A box is a user namespace inside the parent's, made by an ordinary user. So is this.
    layer = ["bwrap", "--unshare-all", "--bind", "/proc", "/proc"]
    # Not all of /, whose binding fails if any mount goes away meanwhile, as a container's does.
    layer += [word for path in mounts.SYSTEM for word in ("--ro-bind-try", path, path)]
    layer += ["--perms", "0755", "--tmpfs", "/tmp"]  # which versions before 0.5 refuse
    as_user = {"user": NOBODY, "group": NOBODY} if os.getuid() == 0 else {}
    command = [*layer, "unshare", "--user", "--mount", "--net", "true"]
    try:
        done = subprocess.run(command, capture_output=True, text=True, cwd="/", **as_user)  # type: ignore[call-overload]
    except PermissionError:
        return f"Only root can run {shutil.which('bwrap')}. Install bubblewrap for all users."
    if done.returncode:
        return (
            f"bubblewrap cannot make user namespaces here ({done.stderr.strip()}). On Ubuntu 24.04 and "
            "later, `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0` allows them."
        )
    return None


class Bubblewrap:
    def __init__(self, spec: SandboxSpec) -> None:
        self._command = _command(spec)
        self._environment = spec.environment()
        self._lock = threading.Lock()
        self._parent = _Parent(self._command, self._environment)

    def open(self) -> Box:
        with self._lock:
            if self._parent.process.poll() is not None:
                self._parent.close()
                self._parent = _Parent(self._command, self._environment)
            parent = self._parent
        ours, theirs = socket.socketpair()
        with theirs:
            try:
                socket.send_fds(parent.control, [b"+"], [theirs.fileno()])
            except OSError as error:
                ours.close()
                raise SandboxError(f"The sandbox did not start: {parent.fault() or error}") from None
        return Box(ours, parent.fault)

    def close(self) -> None:
        self._parent.close()


class _Parent:
    """It is process 1 of its namespace and exits when `control` closes, so nothing outlives this
    process, however that ends. (--die-with-parent would follow the thread that started it.)"""

    def __init__(self, command: list[str], environment: dict[str, str]) -> None:
        self.control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115
        with theirs:
            self.process = subprocess.Popen(
                command,
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=self._errors,
                env=environment,
                cwd="/",
                start_new_session=True,
            )

    def fault(self) -> str | None:
        """No box can reach its parent, so the parent's death is never a command's doing."""
        try:
            status = self.process.wait(0.2)
        except subprocess.TimeoutExpired:
            return None
        said = b"" if self._errors.closed else os.pread(self._errors.fileno(), 1 << 16, 0)
        return said.decode(errors="replace").strip().rpartition("\n")[2] or f"bubblewrap exited with {status}"

    def close(self) -> None:
        self.control.close()
        self.process.wait()
        self._errors.close()


def _command(spec: SandboxSpec) -> list[str]:
    if os.getuid() == 0:  # the guest gives these up as it becomes nobody
        user = [
            "--cap-drop",
            "ALL",
            *(w for c in ("SYS_ADMIN", "SETUID", "SETGID") for w in ("--cap-add", f"CAP_{c}")),
        ]
    else:
        user = ["--unshare-user"]
    guest = runtime.guest(spec.program)
    return [
        shutil.which("bwrap") or "bwrap",
        *user,
        *("--unshare-pid", "--unshare-net", "--unshare-ipc", "--unshare-uts", "--unshare-cgroup-try"),
        *("--as-pid-1", "--hostname", "localhost"),
        *mounts.system(spec.private),
        *mounts.bind(runtime.environment(spec.runtime.requirements), RUNTIME),
        *mounts.bind(guest, GUEST),
        *(word for file in (guest / "etc").iterdir() for word in mounts.bind(file, f"/etc/{file.name}")),
        *("--proc", "/proc", "--dev", "/dev", "--remount-ro", "/dev"),
        *("--dir", "/tmp", "--perms", "1777", "--tmpfs", REPO, "--remount-ro", "/", "--chdir", GUEST),
        *spec.command("parent"),
    ]
