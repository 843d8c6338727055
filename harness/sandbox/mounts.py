"""bubblewrap's arguments for an allow-list of the host: system programs and the interpreter."""

import os
import sys
import sysconfig
from collections.abc import Iterable
from pathlib import Path

from harness.files import INSTALLED, home
from harness.sandbox.runtime import INTERPRETER

SYSTEM = (
    *(
        f"{top}/{name}"
        for top in ("/usr", "")
        for name in ("bin", "sbin", "lib", "lib32", "lib64", "libexec")
    ),
    *("/usr/share", "/usr/include", "/etc/alternatives", "/etc/ld.so.cache"),
)


def bind(source: Path, target: str | Path | None = None, flag: str = "--ro-bind") -> list[str]:
    # Left to itself, bubblewrap copies a parent's mode, and a home folder's shuts the box's user out.
    parents = reversed(Path(target or source).parents[:-1])
    made = [word for parent in parents for word in ("--perms", "0755", "--dir", str(parent))]
    return [*made, flag, str(source), str(target or source)]


def _shown(extra: Iterable[str] = ()) -> list[Path]:
    library = Path(sysconfig.get_path("stdlib")).resolve().parent
    return [*map(Path, (*SYSTEM, *extra)), library, Path(sys.base_prefix, "lib").resolve(), INTERPRETER]


def in_sight(folders: Iterable[Path]) -> tuple[Path, ...]:
    """Those that a box would see if they were not covered. Usually there are none."""
    return tuple(folder for folder in folders if any(map(folder.resolve().is_relative_to, _shown())))


def system(private: Iterable[Path] = (), extra: Iterable[str] = ()) -> list[str]:
    """System folders and `extra` ones, read-only, less every site-packages and `private` folder in them."""
    arguments: list[str] = []
    mounted: list[Path] = []
    for path in _shown(extra):
        if any(map(path.is_relative_to, mounted)) or not path.exists():
            continue
        if path.is_symlink() and path.is_dir():
            arguments += ["--symlink", os.readlink(path), str(path)]
        else:
            arguments += bind(path)
            mounted.append(path)
    libraries = [folder for path in mounted for folder in (path, path / "lib")]
    packages = [found for folder in libraries for found in folder.glob("python*/*-packages")]
    hidden: list[Path] = []
    for path in sorted({path.resolve() for path in (*packages, *private, INSTALLED, home(), Path.home())}):
        inside = any(folder in path.parents for folder in mounted)
        if inside and path.is_dir() and not any(map(path.is_relative_to, hidden)):
            arguments += ["--tmpfs", str(path), "--remount-ro", str(path)]
            hidden.append(path)
    return arguments
