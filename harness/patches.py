"""Unified diffs between trees, by way of git in a scratch folder."""

import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from harness.errors import InputError
from harness.guest.folder import MAX_BYTES
from harness.tree import Tree

if TYPE_CHECKING:
    import git

_MODES = {"file": 100644, "exec": 100755, "link": 120000}
_HEADER = re.compile(rb"^(?:diff --git |@@ -\d).*$", re.MULTILINE)
_HUNK_LINE = re.compile(rb"^(?!--- (?:a/|/dev/null)|\+\+\+ (?:b/|/dev/null))([ +-].*)\n(?!\\)", re.MULTILINE)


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
        command = git_module()(root / "work")
        command.update_environment(
            GIT_DIR=str(root / "git"),
            GIT_WORK_TREE=str(root / "work"),
            GIT_CONFIG_GLOBAL=os.devnull,
            GIT_CONFIG_NOSYSTEM="1",
            LC_ALL="C",
        )
        yield root, command


def apply(tree: Tree, patch: bytes) -> Tree:
    """The tree after a patch. Raises InputError, with git's reason, if it does not apply."""
    if len(patch) > MAX_BYTES:
        raise InputError(f"it is larger than the limit of {MAX_BYTES >> 20} MB")
    patch = patch.removeprefix(b"\xef\xbb\xbf")
    if not patch.strip():
        return tree
    if patch[:2] in (b"\xff\xfe", b"\xfe\xff"):
        raise InputError("it is UTF-16 text. Save it as UTF-8, or write it with `git diff --output=FILE`.")
    part = _mentioned(tree, patch)
    reasons = []
    with _scratch() as (root, command):
        part.write(root / "work")
        for spelling in _spellings(patch):
            (root / "patch").write_bytes(spelling)
            status, _, said = command.apply(
                "--whitespace=nowarn", root / "patch", with_extended_output=True, with_exceptions=False
            )
            if status == 0:
                return tree.changed(part.changes_to(Tree.read(root / "work")))
            reasons.append(said.splitlines()[0].removeprefix("error: ").replace(f"{root}/", "")[:300])
    raise InputError(reasons[0])


def _mentioned(tree: Tree, patch: bytes) -> Tree:
    """The files that a patch could touch, so that a large repo is not written out for a small fix."""
    headers = b"\n".join(re.findall(rb"^(?:diff |--- |\+\+\+ |rename |copy ).*", patch, re.MULTILINE))
    if b'"' in headers or len(headers) > 100_000:  # git quotes unusual names
        return tree
    return Tree().changed({p: f for p, f in tree.items() if f.mode == "link" or p.encode() in headers})


def _spellings(patch: bytes) -> list[bytes]:
    """An editor may have changed a patch's line ends, which hides what those of its files were."""
    header = _HEADER.search(patch)
    if header and header[0].endswith(b"\r"):
        patch = patch.replace(b"\r\n", b"\n")
    patch = patch.removesuffix(b"\n") + b"\n"
    return list(dict.fromkeys([patch, _HUNK_LINE.sub(rb"\1\r\n", patch)]))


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
            file, name = tree[path], "".join(f"\\{byte:03o}" for byte in path.encode())
            stream += [
                f'M {_MODES[file.mode]} inline "{name}"\ndata {len(file.data)}\n'.encode(),
                file.data,
                b"\n",
            ]
    with _scratch() as (root, command):
        (root / "stream").write_bytes(b"".join(stream))
        with (root / "stream").open("rb") as source:
            command.fast_import("--quiet", istream=source)
        text: bytes = command.diff(
            "--binary", "before", "after", stdout_as_string=False, strip_newline_in_stdout=False
        )
        return text
