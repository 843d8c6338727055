"""Read a git repository's commits as trees.

A repository can name programs in its config and attributes. Only plumbing that reads objects is used, with
no checkout, index or transport, so no hook, filter or helper of its choosing runs.
"""

import io
import os
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from harness.errors import InputError
from harness.guest.folder import path_problem, size_problem
from harness.patches import git_module
from harness.tree import File, Mode, Tree


class Entry(NamedTuple):
    mode: Mode
    blob: str
    size: int


class Commit(NamedTuple):
    parent: str | None
    """The first one."""
    message: str


class History:
    def __init__(self, folder: Path) -> None:
        if not folder.is_dir():
            raise InputError(f"{folder} is not a folder. Clone the repository first, and name the clone.")
        self._folder, self._git = folder, git_module()(folder)
        # A partial clone would fetch what it lacks, through whatever command its config gives.
        self._git.update_environment(GIT_ALLOW_PROTOCOL="", GIT_NO_LAZY_FETCH="1", LC_ALL="C")
        place = Path(os.fsdecode(self._run("rev-parse", "--absolute-git-dir").removesuffix(b"\n")))
        self.name = (place.parent if place.name == ".git" else place).name.removesuffix(".git")

    def commits(self, revision: str) -> list[str]:
        """One commit; or those of a range `A..B`, oldest first and without merges."""
        if is_range(revision):
            arguments = ["rev-list", "--no-merges", "--reverse", "--end-of-options", revision, "--"]
        else:
            arguments = ["rev-parse", "--verify", "--end-of-options", revision + "^{commit}"]
        try:
            return self._run(*arguments).decode().split()
        except InputError:
            raise InputError(
                f"{self._folder} has no commit or range `{revision}`. See its `git log`."
            ) from None

    def cite(self, sha: str) -> str:
        return f"git {self.name} {sha}"

    def commit(self, sha: str) -> Commit:
        head, _, message = self._run("cat-file", "commit", sha).decode(errors="replace").partition("\n\n")
        parents = [line.split()[1] for line in head.split("\n") if line.startswith("parent ")]
        return Commit(parents[0] if parents else None, message)

    def entries(self, sha: str) -> dict[str, Entry]:
        """Submodules, and what no tree can hold, are left out."""
        found = {}
        for line in self._run("ls-tree", "-r", "-z", "--long", "--full-tree", sha).split(b"\0")[:-1]:
            facts, _, name = line.partition(b"\t")
            bits, kind, blob, size = facts.decode().split()
            if kind == "blob" and not path_problem(path := name.decode(errors="surrogateescape")):
                if not size.isdigit():
                    raise InputError(f"{self._folder} lacks the contents of {path}. Use a full clone.")
                mode: Mode = "link" if bits == "120000" else "exec" if bits == "100755" else "file"
                found[path] = Entry(mode, blob, int(size))
        return found

    def tree(self, entries: dict[str, Entry]) -> Tree:
        if problem := size_problem(len(entries), sum(entry.size for entry in entries.values())):
            raise InputError(f"the repo holds {problem}")
        stream = io.BytesIO(self._run("cat-file", "--batch", lines=[e.blob for e in entries.values()]))
        files = {}
        for path, entry in entries.items():
            stream.readline()
            files[path] = File(stream.read(entry.size + 1)[:-1], entry.mode)
        return Tree().changed(files)

    def _run(self, *arguments: str, lines: Sequence[str] = ()) -> bytes:
        with tempfile.TemporaryFile() as given:
            given.write("".join(line + "\n" for line in lines).encode())
            given.seek(0)
            status, output, said = self._git.execute(
                ["git", "-c", "core.fsmonitor=false", *arguments],
                istream=given,
                with_extended_output=True,
                with_exceptions=False,
                stdout_as_string=False,
                strip_newline_in_stdout=False,
            )
        if status:
            cause = (said.splitlines() or ["git failed"])[0].removeprefix("fatal: ")
            raise InputError(f"Cannot read {self._folder}: {cause}")
        return bytes(output)


def is_range(revision: str) -> bool:
    return ".." in revision
