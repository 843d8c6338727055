"""One box's process 1: answer the host's requests, a line of JSON each, until it hangs up."""

import contextlib
import json
import mmap
import os
import resource
import select
import signal
import socket
from types import ModuleType
from typing import Any, NoReturn

from . import confine, warm
from .job import Job
from .wire import MAX_REPORT_BYTES, REPO, WARM_ADDRESS
from .workdir import Workdir

_SHELL = "/bin/bash" if os.path.exists("/bin/bash") else "/bin/sh"


class Box:
    def __init__(
        self, requests: int, replies: int, limits: dict[str, int], program: ModuleType | None
    ) -> None:
        self.requests, self.replies, self.limits, self.program = requests, replies, limits, program
        self.workdir = Workdir()
        confine.set_traceable(False)
        os.umask(0o022)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_DATA, (limits["memory"], limits["memory"]))
        descriptors = min(1024, resource.getrlimit(resource.RLIMIT_NOFILE)[1])
        resource.setrlimit(resource.RLIMIT_NOFILE, (descriptors, descriptors))
        os.chdir(REPO)
        self.child_signals, wake = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
        signal.set_wakeup_fd(wake, warn_on_full_buffer=False)
        signal.signal(signal.SIGCHLD, lambda *_: None)

    def serve(self) -> NoReturn:
        with (
            open(self.requests, "rb", closefd=False) as lines,
            open(self.replies, "wb", closefd=False) as out,
        ):
            reply: dict[str, Any] = {"ready": True}
            while True:
                out.write(json.dumps(reply).encode() + b"\n")
                out.flush()
                request = json.loads(lines.readline() or "null")
                if request is None:
                    os._exit(0)
                reply = self._answer(request)

    def _answer(self, request: dict[str, Any]) -> dict[str, Any]:
        self.workdir.put(request.pop("changes"))
        job = Job(self.requests, self.child_signals, self.limits | request["limits"])
        environment = os.environ | {"PWD": REPO} | request["environment"]
        if "command" in request:
            return self._run(job, request["command"], environment) | self.workdir.scan()
        return self._call(job, request["argument"], environment)

    def _run(self, job: Job, command: str, environment: dict[str, str]) -> dict[str, Any]:
        def start_pytest() -> None:
            shim = listener.accept()[0]
            warm.prepare()
            try:
                job.tie(warm.fork(lambda: warm.serve_shim(shim, self.workdir.known), shim.fileno()), shim)
            except OSError:  # at the process limit: the shim hears no status, and says so
                shim.close()

        with socket.socket(socket.AF_UNIX) as listener:
            listener.bind(WARM_ADDRESS)
            listener.listen()
            job.on(listener.fileno(), start_pytest, select.POLLIN)
            return job.wait(self._start(command, job.writer, environment))

    def _start(self, command: str, output: int, environment: dict[str, str]) -> int:
        if arguments := warm.plain_pytest(command):
            warm.prepare()
            streams, paths = [0, output, output], self.workdir.known
            return warm.fork(lambda: warm.become_pytest(arguments, streams, environment, paths), output)
        return os.posix_spawn(
            _SHELL,
            [os.path.basename(_SHELL), "-c", command],
            environment,
            file_actions=[(os.POSIX_SPAWN_DUP2, output, 1), (os.POSIX_SPAWN_DUP2, output, 2)],
            setsigdef=(signal.SIGPIPE, signal.SIGXFSZ),
            setpgroup=0,  # not setsid, which conda's builds of Python lack
        )

    def _call(self, job: Job, argument: object, environment: dict[str, str]) -> dict[str, Any]:
        """Run the program's `main(argument, report)`. The report travels in shared memory, so there
        is no descriptor for other code in that process to write to."""
        assert self.program is not None
        main = self.program.main

        def start() -> object:
            warm.adopt([0, job.writer, job.writer], environment)
            return main(argument, report.write)

        with mmap.mmap(-1, MAX_REPORT_BYTES) as report:
            result = job.wait(warm.fork(start, job.writer))
            with contextlib.suppress(ValueError):
                result["report"] = report[: max(report.find(b"\0"), 0)].decode()
        return result
