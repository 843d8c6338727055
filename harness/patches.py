"""Unified diffs between trees, by way of git in a scratch folder."""

import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, cast

from harness import hunks
from harness.errors import InputError
from harness.guest.folder import MAX_BYTES, TooLarge, Walk, path_problem
from harness.tree import File, Mode, Tree

if TYPE_CHECKING:
    import git

MAX_LINES = 1_000_000

_MODES = {"file": 100644, "exec": 100755, "link": 120000}
# `git add -A && git diff` names these without their bytes, and no tree holds them.
_SKIPPED = [
    f"--exclude={name}" for name in ("*.py[co]", "*.DS_Store", "*Thumbs.db", ".coverage", "*/.coverage")
]
_NO_PREFIX = re.compile(rb"^diff --git (.{1,4200}) \1$", re.MULTILINE)


def git_module() -> "type[git.Git]":
    try:
        from git import Git
    except ImportError:
        raise InputError("git is not installed: run `sudo apt-get install git`.") from None
    return Git


@contextmanager
def _scratch() -> Iterator[tuple[Path, "git.Git"]]:
    """git with no settings of the user's, and no attribute of the tree's, to convert a byte."""
    with tempfile.TemporaryDirectory(prefix="fixseal-") as name:
        root = Path(name)
        for folder in ("git/objects", "git/refs", "git/info", "work"):
            (root / folder).mkdir(parents=True)
        (root / "git/HEAD").write_text("ref: refs/heads/main\n")
        (root / "git/info/attributes").write_text("* -text -filter -ident -working-tree-encoding !diff\n")
        (root / "git/config").write_text("[core]\nprotectNTFS = false\nprotectHFS = false\n")
        command = git_module()(root / "work")
        command.update_environment(
            GIT_DIR=str(root / "git"),
            GIT_WORK_TREE=str(root / "work"),
            GIT_CONFIG_GLOBAL=os.devnull,
            GIT_CONFIG_NOSYSTEM="1",
            GIT_CONFIG_COUNT="0",
            GIT_CONFIG_PARAMETERS="",
            GIT_DIFF_OPTS="",
            GIT_ALLOC_LIMIT=str(4 * MAX_BYTES),  # a few bytes of a binary patch can unpack to gigabytes
            LC_ALL="C",
        )
        yield root, command


def read(path: Path) -> bytes:
    """As much of a patch's file as `apply` takes, and a byte more."""
    try:
        with path.open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


def apply(tree: Tree, patch: bytes) -> Tree:
    """The tree after a patch. Raises InputError, with the reason, if it does not apply."""
    if b"\n" not in patch.rstrip():
        patch = patch.replace(b"\r", b"\n")
    if len(patch) > MAX_BYTES or patch.count(b"\n") > MAX_LINES:
        raise InputError(f"it is larger than the limit of {MAX_BYTES >> 20} MB or {MAX_LINES:,} lines")
    patch = patch.removeprefix(b"\xef\xbb\xbf")
    if not patch.strip():
        return tree
    if patch[:2] in (b"\xff\xfe", b"\xfe\xff"):
        raise InputError("it is UTF-16 text. Save it as UTF-8, or write it with `git diff --output=FILE`.")
    if sum(map(int, re.findall(rb"^literal (\d{1,18})", patch, re.MULTILINE))) > 2 * MAX_BYTES:
        raise InputError(f"its binary files are larger than the limit of {MAX_BYTES >> 20} MB")
    spellings = hunks.spellings(patch, tree)
    part = _mentioned(tree, spellings[0])
    # Without --unidiff-zero, git adds the lines of a hunk that has no context to the end of the file.
    flags = "--whitespace=nowarn", "--unidiff-zero", "-p0" if _NO_PREFIX.search(spellings[0]) else "-p1"
    with _scratch() as (root, command):
        part.write(root / "work")
        for spelling in spellings:
            (root / "patch").write_bytes(spelling)
            status, _, said = command.apply(
                *flags, *_SKIPPED, root / "patch", with_extended_output=True, with_exceptions=False
            )
            if status == 0:
                return tree.changed(part.changes_to(_Work(str(root / "work")).tree()))
        raise InputError(_reason(said.replace(f"{root}/", ""), spellings[0], tree))


class _Work(Walk):
    """Keeps all that a tree can hold. `Tree.read` would drop a folder for its pyvenv.cfg."""

    def admits(self, path: str, name: str, info: os.stat_result) -> bool:
        return not path_problem(path)

    def tree(self) -> Tree:
        try:
            found = {path: self.read(path, info) for path, info in list(self)}
        except TooLarge as error:
            raise InputError(f"it makes {error}") from None
        return Tree().changed({path: File(data, cast(Mode, mode)) for path, (mode, data) in found.items()})


def _reason(said: str, patch: bytes, tree: Tree) -> str:
    if "No valid patches" in said:
        return "it is not a unified diff. Write it with `git diff` or `diff -u`, without colours."
    first = re.search(r"^(?:error|fatal): (.*)", said, re.MULTILINE)
    reason = (first[1] if first else said)[:300]
    if failed := re.fullmatch(r"patch failed: (.*):(\d+)", reason):
        detail = hunks.difference(patch, tree, failed[1], int(failed[2]))
        return f"{failed[1]} does not have the lines that it expects at line {failed[2]}{detail}"
    return reason


def _mentioned(tree: Tree, patch: bytes) -> Tree:
    """The files that a patch could touch, so that a large repo is not written out for a small fix."""
    headers = b"\n".join(re.findall(rb"^(?:diff |--- |\+\+\+ |rename |copy ).*", patch, re.MULTILINE))
    if b'"' in headers or len(headers) > 100_000:  # git quotes unusual names
        return tree
    return Tree().changed({p: f for p, f in tree.items() if f.mode == "link" or p.encode() in headers})


def diff(before: Tree, after: Tree) -> bytes:
    """A patch as `git diff --binary` writes it."""
    changed = before.changes_to(after)
    if not changed:
        return b""
    # fast-import takes any bytes under any name in one process, with nothing written to a work tree.
    stream = []
    for branch, tree in (("before", before), ("after", after)):
        stream.append(f"commit refs/heads/{branch}\ncommitter <> 0 +0000\ndata 0\n".encode())
        for path in filter(tree.__contains__, changed):
            file = tree[path]
            head = b"M %d inline %b\ndata %d\n" % (_MODES[file.mode], hunks.quoted(path), len(file.data))
            stream += [head, file.data, b"\n"]
    with _scratch() as (root, command):
        (root / "stream").write_bytes(b"".join(stream))
        with (root / "stream").open("rb") as source:
            command.fast_import("--quiet", istream=source)
        flags = "--binary", "--no-renames", "--no-ext-diff"
        text: bytes = command.diff(
            *flags, "before", "after", stdout_as_string=False, strip_newline_in_stdout=False
        )
        return text
