"""What of a folder belongs in a tree. The host and the guest read folders by these same rules."""

import os
import re
import stat
from collections.abc import Iterator

MAX_FILES = 20_000
MAX_BYTES = 64 << 20
MAX_DEPTH = 50
MAX_PATH_BYTES = 1024

LITTER = re.compile(
    r"__pycache__|\.(pytest|mypy|ruff)_cache|\.hypothesis|\.coverage|.*\.py[co]"
    r"|\.DS_Store|\._.*|__MACOSX|Thumbs\.db|desktop\.ini|\.~lock\..*#|\..*\.sw[op]|.*:Zone\.Identifier",
    re.IGNORECASE | re.DOTALL,
)


class TooLarge(Exception):
    """A folder is past a tree's limits."""


def path_problem(path: str) -> str | None:
    """Why a tree cannot hold this path, if it cannot."""
    parts = path.split("/")
    try:
        size = len(path.encode())
    except UnicodeEncodeError:
        return "its name is not UTF-8"
    if "" in parts or "." in parts or ".." in parts or "\0" in path:
        return "not a relative path inside the repo"
    if size > MAX_PATH_BYTES or (size > 255 and any(len(part.encode()) > 255 for part in parts)):
        return "its name is too long"
    if len(parts) > MAX_DEPTH:
        return f"nested more than {MAX_DEPTH} folders deep"
    if ".git" in path.lower().split("/"):
        return "version control data"
    if any(map(LITTER.fullmatch, parts)):
        return "a cache or bytecode file"
    return None


def size_problem(files: int, size: int) -> str | None:
    if files > MAX_FILES:
        return f"more than the limit of {MAX_FILES:,} files"
    if size > MAX_BYTES:
        return f"more than the limit of {MAX_BYTES >> 20} MB"
    return None


class Walk:
    """The files and links below `root`. No link is followed.

    Afterwards `left_out` says what else was there, and `litter` lists the caches.
    """

    def __init__(self, root: str) -> None:
        self.root = root
        self.left_out: dict[str, str] = {}
        self.litter: list[str] = []

    def __iter__(self) -> Iterator[tuple[str, os.stat_result]]:
        pending, files, folders, size = [""], 0, 0, 0
        while pending:
            prefix = pending.pop()
            with os.scandir(f"{self.root}/{prefix}") as entries:
                for entry in entries:
                    path, info = prefix + entry.name, entry.stat(follow_symlinks=False)
                    if not self.admits(path, entry.name, info):
                        continue
                    is_folder = stat.S_ISDIR(info.st_mode)
                    files, folders = files + (not is_folder), folders + is_folder
                    size += 0 if is_folder else info.st_size
                    if problem := size_problem(max(files, folders), size):
                        raise TooLarge(problem)
                    if is_folder:
                        pending.append(path + "/")
                    else:
                        yield path, info

    def admits(self, path: str, name: str, info: os.stat_result) -> bool:
        if LITTER.fullmatch(name):
            self.litter.append(path)
            return False
        problem = path_problem(path)
        if stat.S_ISDIR(info.st_mode):
            if os.path.lexists(f"{self.root}/{path}/pyvenv.cfg"):
                problem = "a virtual environment"
        elif not (stat.S_ISREG(info.st_mode) or stat.S_ISLNK(info.st_mode)):
            problem = "not a file, folder or link"
        if problem:
            self.left_out[path.encode(errors="replace").decode()] = problem
        return not problem

    def read(self, path: str, info: os.stat_result) -> tuple[str, bytes]:
        """The mode (`file`, `exec` or `link`) and the bytes of a path that the walk gave."""
        full = f"{self.root}/{path}"
        if stat.S_ISLNK(info.st_mode):
            target = os.readlink(full)
            if target.startswith(self.root + "/"):
                target = os.path.relpath(target, os.path.dirname(full))
            return "link", os.fsencode(target)
        with open(full, "rb", buffering=0) as file:
            return "exec" if info.st_mode & stat.S_IXUSR else "file", file.readall()
