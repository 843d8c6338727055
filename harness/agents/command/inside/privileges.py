"""Give up what a program could use against the host, although it shares the host's network."""

import ctypes
import os
import resource
import struct
from pathlib import Path
from typing import TYPE_CHECKING

from . import MAX_PROCESSES

if TYPE_CHECKING:
    from harness.guest import confine, wire
else:
    from _guest import confine, wire

_NEW_USER, _DAC_OVERRIDE = 0x10000000, 1
_SET_SECURE_BITS, _NO_SETUID_FIXUP, _AMBIENT, _RAISE = 28, 4, 47, 2
_LANDLOCK_CREATE, _LANDLOCK_RESTRICT, _SCOPE_ABSTRACT_SOCKETS = 444, 446, 1


def drop() -> None:
    if os.getuid() == 0:
        _leave_root()
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a core dump would hold its keys
    most = min(MAX_PROCESSES, resource.getrlimit(resource.RLIMIT_NPROC)[1] % (1 << 64))
    resource.setrlimit(resource.RLIMIT_NPROC, (most, most))
    confine.filter_syscalls()
    confine.set_traceable(False)
    _hide_abstract_sockets()


def _leave_root() -> None:
    """Become nobody, to whom the process limit applies, and stay able to read and run root's mounts.

    That takes one capability. It is held in a user namespace, and all of the host is mounted read-only.
    """
    wait, go = os.pipe()
    if not (mapper := os.fork()):  # only a process outside the namespace may map more than one user
        os.close(go)
        os.read(wait, 1)
        for name in ("uid_map", "gid_map"):
            ranges = [line.split() for line in Path("/proc/self", name).read_text().splitlines()]
            Path("/proc/1", name).write_text("".join(f"{id} {id} {count}\n" for id, _, count in ranges))
        os._exit(0)
    confine.libc("unshare", _NEW_USER)
    os.close(go)
    os.close(wait)
    os.waitpid(mapper, 0)
    confine.libc("prctl", _SET_SECURE_BITS, _NO_SETUID_FIXUP, 0, 0, 0)
    os.setgroups([])
    os.setgid(wire.NOBODY)
    os.setuid(wire.NOBODY)
    kept = struct.pack("3I12x", *[1 << _DAC_OVERRIDE] * 3)
    confine.libc("capset", struct.pack("Ii", 0x20080522, 0), kept)
    confine.libc("prctl", _AMBIENT, _RAISE, _DAC_OVERRIDE, 0, 0)


def _hide_abstract_sockets() -> None:
    """They belong to the network, not to the disk. Landlock can hide them from Linux 6.12 on."""
    syscall = ctypes.CDLL(None).syscall
    rules = struct.pack("3Q", 0, 0, _SCOPE_ABSTRACT_SOCKETS)
    if (ruleset := syscall(_LANDLOCK_CREATE, rules, ctypes.c_size_t(len(rules)), 0)) >= 0:
        confine.libc("syscall", _LANDLOCK_RESTRICT, ruleset, 0)
        os.close(ruleset)
