"""The two read-only folders that every sandbox gets: a Python environment, and the guest."""

import compileall
import contextlib
import importlib.metadata
import py_compile
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from harness.errors import InputError
from harness.files import INSTALLED, cached_folder
from harness.guest.wire import GUEST, NOBODY, RUNTIME
from harness.records import Record, digest
from harness.tree import File, Tree

PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"
INTERPRETER = Path(getattr(sys, "_base_executable", sys.executable)).resolve()
SITE = f"lib/python{PYTHON}/site-packages"

_PYTEST = ("pytest", "iniconfig", "packaging", "pluggy", "pygments")
_PINS = "requirements.txt"
# Building a source distribution would run its code outside a sandbox. --only-binary does not cover one that
# a wheel requires by URL, so pip is also left without an interpreter to build with.
_PIP = "import runpy, sys; sys.executable = '/dev/null'; runpy.run_module('pip', run_name='__main__')"
_SHIM = f"exec {RUNTIME}/bin/python -I -S {GUEST}/_guest/shim.py"
_PYTHON_SHIM = f'#!/bin/sh\n[ "$1 $2" = "-m pytest" ] && {_SHIM} "$@"\nexec {RUNTIME}/bin/python "$@"\n'
_PYTEST_SHIM = f'#!/bin/sh\n{_SHIM} {RUNTIME}/bin/pytest "$@"\n'
_PYTEST_SCRIPT = f"""#!{RUNTIME}/bin/python
from _pytest.config import _console_main
if __name__ == "__main__":
    raise SystemExit(_console_main())
"""
_ETC = {
    "passwd": f"nobody:x:{NOBODY}:{NOBODY}:nobody:/tmp:/bin/sh\n",
    "group": f"nogroup:x:{NOBODY}:\n",
    "hosts": "127.0.0.1 localhost\n::1 localhost\n",
}


class Runtime(Record):
    """What a task set runs on. The tool and the grader use the same one."""

    python: str = PYTHON
    requirements: tuple[str, ...] = ()
    """Every installed distribution that the set asked for, directly or not, as `name==version`."""
    image: str | None = None
    pytest: str = ""

    @classmethod
    def resolve(cls, requirements: Sequence[str] = (), image: str | None = None) -> "Runtime":
        """Install `requirements`, unless they are cached, and record what they came to."""
        pins: tuple[str, ...] = ()
        if requirements:
            folder = environment(requirements)
            pins = tuple((folder / _PINS).read_text().split())
            if pins:  # a sandbox asks for the environment by these
                with contextlib.suppress(FileExistsError):
                    folder.with_name(_environment_name(pins)).symlink_to(folder.name)
        return cls(requirements=pins, image=image, pytest=importlib.metadata.version("pytest"))

    def matches(self, other: "Runtime") -> bool:
        return (self.python, self.pytest) == (other.python, other.pytest)

    def check(self) -> None:
        """Refuse a runtime that this machine cannot reproduce."""
        here = Runtime.resolve()
        if not self.matches(here):
            raise InputError(
                f"The task set was sealed with Python {self.python} and pytest {self.pytest}, and this is "
                f"Python {here.python} with pytest {here.pytest}. Use the same versions, or seal it again: "
                "`sealer derive SET --into SET` does that where the vault is."
            )


def _environment_name(requirements: Sequence[str]) -> str:
    pins = [importlib.metadata.version(name) for name in _PYTEST]
    return (
        f"runtime-{digest([str(INTERPRETER), sys.version, pins, sorted(requirements), _PYTEST_SCRIPT])[:20]}"
    )


def environment(requirements: Sequence[str]) -> Path:
    """A virtual environment that holds pytest and `requirements`, and nothing else of the host's."""

    def fill(folder: Path) -> None:
        versions = _install(requirements, folder / SITE) if requirements else {}
        for name in _PYTEST:
            if name not in versions:
                _copy(importlib.metadata.distribution(name), folder / SITE)
        pins = sorted(f"{name}=={version}\n" for name, version in versions.items() if name != "pytest")
        (folder / _PINS).write_text("".join(pins))
        (folder / "pyvenv.cfg").write_text(
            f"home = {INTERPRETER.parent}\ninclude-system-site-packages = false\n"
        )
        Tree({"pytest": File(_PYTEST_SCRIPT.encode(), "exec")}).write(folder / "bin")
        (folder / "bin/python").symlink_to(INTERPRETER)
        _finish(folder, RUNTIME)

    return cached_folder(_environment_name(requirements), fill)


def guest(program: Path | None) -> Path:
    """The guest, its shims, and the package whose `main` a box's `call` runs."""
    files = {f"etc/{name}": File(text.encode()) for name, text in _ETC.items()}
    for names, script in (
        (("python", "python3", f"python{PYTHON}"), _PYTHON_SHIM),
        (("pytest",), _PYTEST_SHIM),
    ):
        files |= {f"bin/{name}": File(script.encode(), "exec") for name in names}
    for package, source in ("_guest", INSTALLED / "harness/guest"), ("_program", program):
        if source:
            files |= {f"{package}/{path.name}": File(path.read_bytes()) for path in source.glob("*.py")}
    tree = Tree(files)

    def fill(folder: Path) -> None:
        tree.write(folder)
        _finish(folder, GUEST)

    return cached_folder(f"guest-{PYTHON}-{tree.digest[:20]}", fill)


def _copy(distribution: importlib.metadata.Distribution, site: Path) -> None:
    for file in distribution.files or ():
        if ".." not in file.parts and file.suffix != ".pyc":
            (site / file).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file.locate(), site / file)


def _install(requirements: Sequence[str], site: Path) -> dict[str, str]:
    """The version of each distribution that was installed."""
    command = [sys.executable, "-I", "-c", _PIP, "install", "--quiet", "--no-compile", "--no-input"]
    command += ["--only-binary=:all:", "--disable-pip-version-check", "--target", str(site)]
    if sys.platform != "linux":  # the wheels are for Docker
        import platform

        machine = platform.machine().replace("arm64", "aarch64")
        command += [f"--platform=manylinux{tag}_{machine}" for tag in ("2014", "_2_28")]
    pytest = f"pytest=={importlib.metadata.version('pytest')}"
    needs = [line for line in importlib.metadata.requires("pytest") or () if "extra ==" not in line]
    with tempfile.NamedTemporaryFile("w", buffering=1) as constraints:
        print(pytest, *needs, sep="\n", file=constraints)
        command += ["--constraint", constraints.name, "--", *requirements]
        done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        errors = [line for line in done.stderr.splitlines() if line.startswith("ERROR")]
        cause = (errors or done.stderr.strip().splitlines() or ["pip failed"])[0][:300]
        raise InputError(f"Cannot install {', '.join(requirements)} from wheels beside {pytest}: {cause}")
    return {found.name.lower(): found.version for found in importlib.metadata.distributions(path=[str(site)])}


def _finish(folder: Path, mounted_at: str) -> None:
    """Compile it, because a sandbox cannot, and let the sandbox's user read it whatever the umask."""
    mode = py_compile.PycInvalidationMode.UNCHECKED_HASH  # still valid after a copy into an image
    compileall.compile_dir(folder, ddir=mounted_at, quiet=2, invalidation_mode=mode)
    for path in (folder, *folder.rglob("*")):
        if not path.is_symlink():
            path.chmod(0o755 if path.is_dir() or path.stat().st_mode & 0o100 else 0o644)
