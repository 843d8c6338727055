"""The repo folder inside a box: write changes into it, and find the changes that a command made."""

import base64
import hashlib
import os
import shutil
import stat
import time
from typing import Any

from .folder import TooLarge, Walk
from .wire import REPO

_SETTLED_NS = 50_000_000  # a file younger than the clock's tick can change again and keep its times


def _stamp(info: os.stat_result) -> tuple[int, ...] | None:
    if time.time_ns() - info.st_mtime_ns < _SETTLED_NS:
        return None
    return info.st_ino, info.st_mode, info.st_size, info.st_mtime_ns, info.st_ctime_ns


def _remove(path: str) -> None:
    if os.path.isdir(path) and not os.path.islink(path):
        shutil.rmtree(path, ignore_errors=True)
    elif os.path.lexists(path):
        os.unlink(path)


def _open_up(path: str, info: os.stat_result) -> None:
    """Undo a `chmod` that would lock the guest out. The guest owns the file."""
    needed = 0o700 if stat.S_ISDIR(info.st_mode) else 0o400
    if info.st_mode & needed != needed:
        os.chmod(path, stat.S_IMODE(info.st_mode) | needed)


class _OwnWalk(Walk):
    def admits(self, path: str, name: str, info: os.stat_result) -> bool:
        _open_up(f"{REPO}/{path}", info)
        return super().admits(path, name, info)


class Workdir:
    def __init__(self) -> None:
        self.known: dict[str, tuple[tuple[int, ...] | None, str, bytes]] = {}
        """For each path that the host knows of: its stamp, mode and hash."""

    def put(self, changes: dict[str, str | None]) -> None:
        # The first files are dated back, so that no scan has to read them again.
        born = None if self.known else time.time() - 60
        folders = {""}
        for path in sorted(changes, key=lambda path: changes[path] is not None):
            full, encoded = f"{REPO}/{path}", changes[path]
            if encoded is not None:
                self._make_folder(os.path.dirname(path), folders)
            _remove(full)
            self.known.pop(path, None)
            if encoded is None:
                continue
            mode, data = encoded[:4], base64.b64decode(encoded[5:])
            if mode == "link":
                os.symlink(data, full)
            else:
                with open(
                    os.open(full, os.O_WRONLY | os.O_CREAT, 0o755 if mode == "exec" else 0o644), "wb"
                ) as f:
                    f.write(data)
            if born:
                os.utime(full, (born, born), follow_symlinks=False)
            self.known[path] = _stamp(os.lstat(full)), mode, hashlib.sha256(data).digest()

    def _make_folder(self, path: str, made: set[str]) -> None:
        if path not in made:
            self._make_folder(os.path.dirname(path), made)
            full = f"{REPO}/{path}"
            if os.path.islink(full) or not os.path.isdir(full):
                _remove(full)
                os.mkdir(full)
            made.add(path)

    def scan(self) -> dict[str, Any]:
        """What changed since the host last heard. Past a tree's limits it hears of no change."""
        _open_up(REPO, os.stat(REPO))
        walk = _OwnWalk(REPO)
        try:
            found = dict(walk)
        except TooLarge as error:
            return {"too_large": str(error)}
        changes: dict[str, str | None] = {path: None for path in self.known if path not in found}
        for path in changes:
            del self.known[path]
        for path, info in found.items():
            stamp, old = _stamp(info), self.known.get(path)
            if old is None or stamp is None or stamp != old[0]:
                mode, data = walk.read(path, info)
                self.known[path] = new = stamp, mode, hashlib.sha256(data).digest()
                if old is None or old[1:] != new[1:]:
                    changes[path] = f"{mode}:{base64.b64encode(data).decode()}"
        for path in walk.litter:
            if path.endswith("__pycache__"):  # Python trusts bytecode whose source kept its size and second
                _remove(f"{REPO}/{path}")
        return {"changes": changes, "left_out": dict(list(walk.left_out.items())[:50])}
