"""Judge a file or folder that an arm is to see: refuse it if it is private, and hash what it holds."""

import hashlib
import os
import pwd
import stat
import time
from collections.abc import Iterable, Sequence
from pathlib import Path

from harness.errors import InputError
from harness.files import INSTALLED, home, write_atomic
from harness.guest.folder import LITTER
from harness.records import digest

MAX_FILES = 500_000

_MARKS = {("taskset.toml",): "a task set", ("vault.json",): "a vault", ("run.json", "cells"): "a run"}
_REMEMBER_FROM_BYTES = 8 << 20
_SETTLED_SECONDS = 2


class Contents:
    """What lies at a path that holds no link. No link below it is followed."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.entries: dict[str, os.stat_result] = {}
        """Everything but folders."""
        self.masked: list[Path] = []
        """Folders that the program sees empty: git's history, and the task sets of an installed fixseal."""
        try:
            if root.is_dir():
                self._walk()
            else:
                self.entries[str(root)] = root.lstat()
        except OSError as error:
            raise InputError(f"{error.filename}: {error.strerror}") from None

    def _walk(self) -> None:
        pending = [str(self.root)]
        while pending:
            with os.scandir(pending.pop()) as found:
                for entry in found:
                    if not entry.is_dir(follow_symlinks=False):
                        self.entries[entry.path] = entry.stat(follow_symlinks=False)
                    elif entry.name == ".git" or _shipped(entry):
                        self.masked.append(Path(entry.path))
                    else:
                        pending.append(entry.path)
            if len(self.entries) > MAX_FILES:
                raise InputError(f"{self.root} holds more than {MAX_FILES:,} files. Mount less of it.")

    def digest(self) -> str:
        """Covers names, bytes, executable bits and links' targets, but no cache or desktop litter."""
        start = len(str(self.root))
        files = {
            path: info
            for path, info in sorted(self.entries.items())
            if not any(map(LITTER.fullmatch, path[start:].split("/")))
        }
        stamps = [(path, i.st_ino, i.st_size, i.st_mtime_ns, i.st_ctime_ns) for path, i in files.items()]
        remembered = home() / "cache" / "digests" / digest(stamps)
        if remembered.exists():
            return remembered.read_text()
        # A file's times are coarse: one that has only just changed may change again and keep them.
        settled = all(info.st_ctime < time.time() - _SETTLED_SECONDS for info in files.values())
        found = digest({path[start:]: _hash(path, info) for path, info in files.items()})
        if settled and sum(info.st_size for info in files.values()) > _REMEMBER_FROM_BYTES:
            write_atomic(remembered, found)
        return found


def _shipped(entry: os.DirEntry[str]) -> bool:
    return entry.name == "tasksets" and any(Path(entry.path).parent.glob("fixseal-*.dist-info"))


def _hash(path: str, info: os.stat_result) -> str:
    if stat.S_ISLNK(info.st_mode):
        return f"link:{os.readlink(path)}"
    if not stat.S_ISREG(info.st_mode):
        return "special"
    try:
        with open(path, "rb", buffering=0) as file:
            sha = hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    return f"{'exec' if info.st_mode & stat.S_IXUSR else 'file'}:{sha}"


class Guard:
    """Knows the folders that no arm may see."""

    def __init__(self, private: Iterable[Path]) -> None:
        keys = [Path.home() / ".ssh"]
        keys += [Path(user.pw_dir, ".ssh") for user in pwd.getpwall() if user.pw_uid == os.getuid()]
        named = {
            **dict.fromkeys(map(Path, ("/proc", "/sys", "/dev")), "the host's processes and devices"),
            **dict.fromkeys(private, "tasks, a vault or runs"),
            **dict.fromkeys(keys, "SSH keys"),
            home(): "fixseal's home",
            INSTALLED / "tasksets": "the shipped task sets",
        }
        self.private = {Path(os.path.realpath(path)): what for path, what in named.items()}

    def admit(self, path: Path, label: str) -> Contents:
        """The contents of `path`, unless it holds something private, lies in it or links to it."""
        root = Path(os.path.realpath(path))
        if not root.exists():
            raise InputError(f"{label}: {path} does not exist.")
        # Before the walk, so that a home folder is refused at once. Shipped sets may yet be masked.
        self._refuse(root, label, [folder for folder in self.private if "tasksets" in folder.parts])
        contents = Contents(root)
        self._refuse(root, label, contents.masked)
        names = {marks[0] for marks in _MARKS}
        for found, info in contents.entries.items():
            if os.path.basename(found) in names:
                _refuse_marked(Path(found).parent, label)
            if stat.S_ISLNK(info.st_mode):
                target = Path(os.path.realpath(found))
                if not target.is_relative_to(root) and target != Path(os.devnull):
                    self._refuse(target, f"{label}, by its link {found},", ())
            elif not stat.S_ISREG(info.st_mode):
                raise InputError(f"{label} would expose {found}, a socket, pipe or device. Leave that out.")
        return contents

    def _refuse(self, path: Path, label: str, masked: Sequence[Path]) -> None:
        for folder, what in self.private.items():
            holds = folder.is_relative_to(path) and not any(map(folder.is_relative_to, masked))
            if holds or path.is_relative_to(folder):
                raise _exposed(label, folder, what)
        for folder in (path, *path.parents):
            _refuse_marked(folder, label)


def _refuse_marked(folder: Path, label: str) -> None:
    for marks, what in _MARKS.items():
        if all(os.path.lexists(folder / mark) for mark in marks):
            raise _exposed(label, folder, what)


def _exposed(label: str, folder: Path, what: str) -> InputError:
    return InputError(f"{label} would expose {folder} ({what}). Give the agent a folder of its own.")
