"""The kernel's side of a box: its user, namespaces, mounts and forbidden system calls."""

import ctypes
import errno
import fcntl
import os
import resource
import socket
import struct

from .wire import NOBODY, REPO

_libc = ctypes.CDLL(None, use_errno=True)

_NEW_USER, _NEW_MOUNT, _NEW_PID, _NEW_IPC, _NEW_NET = 0x10000000, 0x20000, 0x20000000, 0x8000000, 0x40000000
_NO_SUID, _NO_DEV, _NO_EXEC, _BIND_ALL = 2, 4, 8, 0x5000
_SET_DUMPABLE, _SET_SECCOMP, _NO_NEW_PRIVILEGES = 4, 22, 38

# Keyrings outlive a box, and the rest hold memory that no process or mount is charged for. Each
# row is the audit architecture, then add_key, request_key, keyctl, memfd_create, shmget, msgget,
# semget, bpf, userfaultfd, perf_event_open, io_uring_setup and memfd_secret.
_FORBIDDEN = {
    "x86_64": (0xC000003E, (248, 249, 250, 319, 29, 68, 64, 321, 323, 298, 425, 447)),
    "aarch64": (0xC00000B7, (217, 218, 219, 279, 194, 186, 190, 280, 282, 241, 425, 447)),
}


def libc(name: str, *arguments: object) -> None:
    if getattr(_libc, name)(*arguments) != 0:
        raise OSError(ctypes.get_errno(), f"{name}: {os.strerror(ctypes.get_errno())}")


def _mount(source: str, target: str, flags: int, options: str = "") -> None:
    """`source` also names the kind of file system, which a bind ignores."""
    name = source.encode()
    libc("mount", name, os.fsencode(target), name, ctypes.c_ulong(flags), options.encode())


def _write(path: str, text: str) -> None:
    with open(path, "wb", buffering=0) as file:
        file.write(text.encode())


def set_traceable(traceable: bool) -> None:
    """Whether processes of the same user may read this one's memory and descriptors."""
    libc("prctl", _SET_DUMPABLE, int(traceable), 0, 0, 0)


def leave_root() -> None:
    """Become nobody for real: the kernel applies no process limit to root, however it is mapped."""
    if os.getuid() == 0:
        # bubblewrap covers parts of root's /proc, and a box may mount its own only beside a whole one.
        _mount("proc", "/proc", _NO_SUID | _NO_DEV | _NO_EXEC)
        os.setgroups([])
        os.setgid(NOBODY)
        os.setuid(NOBODY)
        set_traceable(True)


def filter_syscalls() -> None:
    architecture, numbers = _FORBIDDEN[os.uname().machine]
    load, equal, at_least, give = 0x20, 0x15, 0x35, 0x06
    count = len(numbers)
    steps = [
        (load, 0, 0, 4),
        (equal, 0, count + 3, architecture),
        (load, 0, 0, 0),
        (at_least, count + 1, 0, 0x40000000),  # the x32 numbering of the same calls
        *((equal, count - index, 0, number) for index, number in enumerate(numbers)),
        (give, 0, 0, 0x7FFF0000),
        (give, 0, 0, 0x50000 | errno.ENOSYS),
    ]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
    libc("prctl", _NO_NEW_PRIVILEGES, 1, 0, 0, 0)
    libc("prctl", _SET_SECCOMP, 2, struct.pack("HP", len(steps), ctypes.addressof(code)), 0, 0)


def enter_namespaces(limits: dict[str, int]) -> None:
    """Return in a child that is process 1 of new namespaces, with empty folders and no capability."""
    user, group = os.getuid(), os.getgid()
    libc("unshare", _NEW_USER | _NEW_MOUNT | _NEW_PID | _NEW_IPC | _NEW_NET)
    _write("/proc/self/setgroups", "deny")
    _write("/proc/self/uid_map", f"{NOBODY} {user} 1")
    _write("/proc/self/gid_map", f"{NOBODY} {group} 1")
    # In a user namespace of its own making, a command could mount a disk of any size.
    _write("/proc/sys/user/max_user_namespaces", "0")
    if os.fork():
        os._exit(0)
    os.setsid()
    _mount("proc", "/proc", _NO_SUID | _NO_DEV | _NO_EXEC)
    _mount("devpts", "/dev/pts", _NO_SUID | _NO_EXEC, "newinstance,ptmxmode=0666,max=64")
    # The parent's /tmp is read-only, and empty unless the interpreter is installed there.
    lent = {entry.path: os.open(entry.path, os.O_PATH) for entry in os.scandir("/tmp")}
    for folder in (REPO, "/tmp", "/dev/shm"):
        _mount("tmpfs", folder, _NO_SUID | _NO_DEV, f"size={limits['disk']},nr_inodes={limits['inodes']}")
    for path, descriptor in lent.items():
        os.mkdir(path)
        _mount(f"/proc/self/fd/{descriptor}", path, _BIND_ALL)
        os.close(descriptor)
    with socket.socket() as probe:
        fcntl.ioctl(probe, 0x8914, struct.pack("16sH22x", b"lo", 0x41))  # bring the loopback up
    libc("capset", struct.pack("Ii", 0x20080522, 0), bytes(24))
    # Counted for each user namespace, so one box cannot use up another's share.
    resource.setrlimit(resource.RLIMIT_NPROC, (limits["processes"], limits["processes"]))
