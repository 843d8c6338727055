"""Run pytest in a fork of the guest, which has already imported it, as a new interpreter would."""

import atexit
import functools
import gc
import io
import marshal
import os
import re
import resource
import runpy
import signal
import socket
import struct
import sys
import tempfile
import threading
import types
from collections.abc import Callable, Iterable
from typing import NoReturn

from . import confine
from .wire import REPO, RUNTIME

_READ_AT_START = ("PYTHON", "LANG", "LC_", "TZ", "LD_", "MALLOC_")
_AT_START = {k: v for k, v in os.environ.items() if k.startswith(_READ_AT_START)}
_PLAIN_PYTEST = re.compile(r" *(python3? -m )?pytest((?: +[\w./:=,+-]+)*) *", re.ASCII)
_LIMITS = (resource.RLIMIT_AS, resource.RLIMIT_CPU, resource.RLIMIT_FSIZE, resource.RLIMIT_NOFILE)


_REHEARSAL = """
import pytest

@pytest.fixture
def given(tmp_path):
    yield [1]

@pytest.mark.parametrize("number", [1, 2])
def test_compares(given, number):
    assert given == [number]

def test_raises():
    with pytest.raises(KeyError):
        {}[0]
"""


def load() -> None:
    if "pytest" not in sys.modules:
        gc.disable()  # an import makes many objects and no garbage
        import pytest  # noqa: F401

        from . import headstart

        headstart.install()
        gc.freeze()  # a collection would write to every object, and so copy every page in every fork
        gc.enable()


@functools.cache
def prepare() -> None:
    """The part of a run's start that forks can share. A Docker box has no parent to have done it."""
    load()
    import pdb  # noqa: F401

    from . import headstart

    headstart.build_config()
    gc.freeze()


def rehearse() -> None:
    """Run pytest on tests of our own, so that its lazy imports and caches are there for every fork."""
    load()
    import pytest

    tempfile.tempdir = REPO  # the one place where a parent can write. Each box covers it.
    with tempfile.TemporaryDirectory() as folder:
        with open(f"{folder}/test_rehearsal.py", "w") as file:
            file.write(_REHEARSAL)
        before = list(sys.path)
        pytest.main([folder, "--disable-plugin-autoload", f"--rootdir={folder}", f"--basetemp={folder}/tmp"])
    sys.stdout.flush()
    sys.path[:] = before
    del sys.modules["test_rehearsal"]
    for name in ("last_type", "last_value", "last_traceback", "last_exc"):
        vars(sys).pop(name, None)
    tempfile.tempdir = None
    gc.collect()
    prepare()


def plain_pytest(command: str) -> list[str] | None:
    """Python's arguments for a command that is pytest and plain words, and so needs no shell or shim."""
    found = _PLAIN_PYTEST.fullmatch(command)
    return found and [*(("-m", "pytest") if found[1] else (f"{RUNTIME}/bin/pytest",)), *found[2].split()]


def fork(main: Callable[[], object], keep: int) -> int:
    """Run `main` in a child that holds one of the guest's descriptors, and ends as Python does."""
    if pid := os.fork():
        return pid
    status = 1
    try:
        signal.set_wakeup_fd(-1)
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        signal.signal(signal.SIGINT, signal.default_int_handler)
        os.setsid()
        os.closerange(3, keep)
        os.closerange(keep + 1, 1 << 16)
        confine.set_traceable(True)
        sys.exit(main())  # type: ignore[arg-type]
    except SystemExit as stop:
        if stop.code is None or isinstance(stop.code, int):
            status = stop.code or 0
        else:
            print(stop.code, file=sys.stderr)
    except BaseException:
        sys.excepthook(*sys.exc_info())
    finally:
        try:
            threading._shutdown()  # type: ignore[attr-defined]
            atexit._run_exitfuncs()
            sys.stdout.flush()
            sys.stderr.flush()
        finally:
            os._exit(status & 0xFF)


def adopt(streams: list[int], environment: dict[str, str]) -> None:
    """Take another process's standard streams and environment."""
    for number, descriptor in enumerate(streams):
        os.dup2(descriptor, number)
    os.closerange(3, 1 << 16)
    for number, name in enumerate(("stdin", "stdout", "stderr")):
        old = getattr(sys, name)
        raw = io.FileIO(number, "w" if number else "r", closefd=False)
        raw.name = f"<{name}>"
        buffer = io.BufferedWriter(raw) if number else io.BufferedReader(raw)
        new = io.TextIOWrapper(buffer, old.encoding, old.errors, "\n", number == 2 or raw.isatty())
        setattr(sys, name, new)
        setattr(sys, f"__{name}__", new)
    os.environ.clear()
    os.environ.update(environment)


def serve_shim(shim: socket.socket, repo_paths: Iterable[str]) -> NoReturn:
    """Become the pytest that a shim asks for."""
    head, streams, _, _ = socket.recv_fds(shim, 4, 3)
    request = shim.recv(int.from_bytes(head), socket.MSG_WAITALL)
    arguments, folder, environment, umask = marshal.loads(request)
    caller = struct.unpack("3i", shim.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))[0]
    for limit in _LIMITS:
        resource.setrlimit(limit, resource.prlimit(caller, limit))
    shim.close()
    os.chdir(folder)
    os.umask(umask)
    become_pytest(arguments, streams, environment, repo_paths)


def become_pytest(
    arguments: list[str], streams: list[int], environment: dict[str, str], repo_paths: Iterable[str]
) -> NoReturn:
    """Run `python ARGUMENTS` here; or start a new interpreter, if a fork could differ from one."""
    adopt(streams, environment)
    as_module = arguments[0] == "-m"
    extra = environment.pop("PYTHONPATH", "")
    paths = [os.getcwd() if as_module else os.path.dirname(arguments[0])]
    paths += dict.fromkeys(map(os.path.abspath, extra.split(":") if extra else ()))
    same_start = {k: v for k, v in environment.items() if k.startswith(_READ_AT_START)} == _AT_START
    if not same_start or _shadows(paths, repo_paths):
        os.execve(sys.executable, [sys.executable, *arguments], os.environ)

    sys.path[:0] = paths
    sys.orig_argv = [sys.executable, *arguments]
    sys.modules["__main__"] = types.ModuleType("__main__")
    if as_module:
        sys.argv = ["-m", *arguments[2:]]
        runpy._run_module_as_main("pytest")  # type: ignore[attr-defined]
    else:
        sys.argv = arguments
        runpy.run_path(arguments[0], run_name="__main__")
    sys.exit()


def _shadows(paths: list[str], repo_paths: Iterable[str]) -> bool:
    """Whether a new interpreter might import a module of the repo in place of one that is loaded here."""
    # pytest itself puts folders on sys.path: any that is not a package, such as tests/ or src/.
    folders = {os.path.dirname(path) for path in repo_paths if path.endswith(".py")}
    roots = {f"{REPO}/{f}" for f in folders | set(map(os.path.dirname, folders))}
    roots = {root for root in roots if not os.path.exists(f"{root}/__init__.py")}
    for root in filter(os.path.isdir, roots.union(paths)):
        for entry in os.listdir(root):
            name, _, ending = entry.partition(".")
            loaded = (name in sys.modules and name != "__main__") or name == "sitecustomize"
            if loaded and (ending.endswith(("py", "so")) or os.path.exists(f"{root}/{entry}/__init__.py")):
                return True
    return False
