"""Process 1 of the confinement: start the program, watch it, and tell the host how it ended.

Stdin is a socket to the host. When that closes, for whatever reason, this process ends, and the
kernel ends every other process in the namespace with it.
"""

import contextlib
import json
import os
import select
import signal
import socket
import stat
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import HOME, MAX_OUTPUT_BYTES, MAX_REPORT_BYTES, REPORT, STATE_SOURCE, SYSTEM, privileges

if TYPE_CHECKING:
    from harness.guest.meter import Meter
else:
    from _guest.meter import Meter

_TICK = 0.05
_GRACE_SECONDS = 2  # less than a cancelled attempt is waited for


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # process 1 gets only the signals that it handles
    privileges.drop()
    with socket.socket(fileno=0) as host, host.makefile("rb") as lines:
        order = json.loads(lines.readline())
        program = _start(order)
        host.sendall(b"+")
        ending = _watch(program, host, order["memory"])
        host.sendall(json.dumps(ending | _report()).encode())


def _start(order: dict[str, Any]) -> subprocess.Popen[bytes]:
    if os.path.isdir(STATE_SOURCE):
        subprocess.run(["/bin/cp", "-RP", f"{STATE_SOURCE}/.", f"{HOME}/"], check=True)
    with contextlib.suppress(OSError):  # the arm mounts the host's
        Path("/etc/passwd").write_text(f"nobody:x:{os.getuid()}:{os.getgid()}:nobody:{HOME}:/bin/sh\n")
    if order["system"]:
        Path(SYSTEM).write_text(order["system"], encoding="utf-8")
    with tempfile.TemporaryFile() as stdin:
        stdin.write(order["stdin"].encode())
        stdin.seek(0)
        return subprocess.Popen(
            ["/bin/sh", "-c", 'exec "$@"', "sh", *order["command"]],  # the shell words a failure to start
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=order["env"],
            cwd=order["folder"],
            start_new_session=True,
        )


def _watch(program: subprocess.Popen[bytes], host: socket.socket, memory: int) -> dict[str, Any]:
    assert program.stdout and program.stderr
    tails = {program.stdout.fileno(): bytearray(), program.stderr.fileno(): bytearray()}
    watched, meter = [*tails, host.fileno()], Meter()
    status, deadline, full = None, float("inf"), False
    while status is None or watched:
        ending = not tails.keys() & watched  # a program closes its pipes just before it can be reaped
        for ready in select.select(watched, [], [], _TICK / 10 if ending else _TICK)[0]:
            if data := os.read(ready, 1 << 16):
                tails[ready] += data
                del tails[ready][:-MAX_OUTPUT_BYTES]
                continue
            watched.remove(ready)
            if ready == host.fileno():
                deadline = time.monotonic() + _GRACE_SECONDS
                _signal(-program.pid, signal.SIGTERM)
        if time.monotonic() > meter.sampled + _TICK:
            meter.sample()
            full |= meter.exceeds(memory)
        status = _reap().get(program.pid, status)
        if status is not None and host.fileno() in watched:
            watched.remove(host.fileno())
        if status is not None or full or time.monotonic() > deadline:
            _signal(-1, signal.SIGKILL)
    stdout, stderr = (tail.decode(errors="replace") for tail in tails.values())
    return {"status": status, "stdout": stdout, "stderr": stderr, "out_of_memory": full}


def _signal(whom: int, number: int) -> None:
    with contextlib.suppress(ProcessLookupError):
        os.kill(whom, number)


def _reap() -> dict[int, int]:
    ended = {}
    with contextlib.suppress(ChildProcessError):
        while (found := os.waitpid(-1, os.WNOHANG))[0]:
            ended[found[0]] = os.waitstatus_to_exitcode(found[1])
    return ended


def _report() -> dict[str, str]:
    try:
        if not stat.S_ISREG((info := os.lstat(REPORT)).st_mode):
            return {"report_problem": "not a plain file"}
        if info.st_size > MAX_REPORT_BYTES:
            return {"report_problem": f"larger than the limit of {MAX_REPORT_BYTES >> 20} MB"}
        return {"report": Path(REPORT).read_text(encoding="utf-8-sig", errors="replace")}
    except FileNotFoundError:
        return {}
    except OSError as error:
        return {"report_problem": str(error.strerror)}


if __name__ == "__main__":
    if os.getpid() != 1:  # anywhere else, it would signal every process of the user's
        sys.exit("This runs only as process 1 of its own namespace.")
    main()
