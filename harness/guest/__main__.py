"""Start the guest: as one box on stdin and stdout (Docker), or as the parent of many (bubblewrap)."""

import importlib
import json
import os
import signal
import socket
import sys

from . import confine, warm
from .box import Box
from .wire import GUEST


def main() -> None:
    kind, limits = sys.argv[1], json.loads(sys.argv[2])
    # As process 1, the guest gets no signal from inside unless it has a handler for it.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    requests, replies, null = os.dup(0), os.dup(1), os.open(os.devnull, os.O_RDWR)
    os.dup2(null, 0)
    os.dup2(null, 1)
    os.close(null)
    confine.leave_root()
    confine.filter_syscalls()
    program = None
    if os.path.isdir(f"{GUEST}/_program"):
        warm.load()
        program = importlib.import_module("_program")
    del sys.path[0]
    if kind == "single":
        Box(requests, replies, limits, program).serve()

    os.close(replies)
    warm.rehearse()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    control = socket.socket(fileno=requests)
    while channels := socket.recv_fds(control, 1, 1)[1]:
        channel = channels[0]
        os.set_inheritable(channel, False)
        if os.fork() == 0:
            control.close()
            try:
                confine.enter_namespaces(limits)
                Box(channel, channel, limits, program).serve()
            except OSError as error:
                os.write(channel, json.dumps({"error": str(error)}).encode() + b"\n")
            finally:
                os._exit(1)
        os.close(channel)
    os._exit(0)


main()
