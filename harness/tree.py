"""Trees: the only form in which code travels."""

import base64
import hashlib
import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, Self, cast, get_args

from pydantic_core import core_schema

from harness.errors import InputError
from harness.guest.folder import TooLarge, Walk, path_problem, size_problem
from harness.records import digest

Mode = Literal["file", "exec", "link"]


@dataclass(frozen=True)
class File:
    """A file's bytes and mode. A link's bytes are its target.

    In a record it is `MODE:BASE64`, or `MODE:SHA256` when a blob store is passed as pydantic's context.
    """

    data: bytes
    mode: Mode = "file"

    @cached_property
    def sha(self) -> str:
        return hashlib.sha256(self.data).hexdigest()

    def encode(self) -> str:
        return f"{self.mode}:{base64.b64encode(self.data).decode()}"

    @classmethod
    def decode(cls, text: object, blobs: Any = None) -> "File":
        if isinstance(text, File):
            return text
        if not isinstance(text, str) or (mode := text[:4]) not in get_args(Mode):
            raise ValueError("a file is `file:`, `exec:` or `link:` and then its contents")
        data = base64.b64decode(text[5:], validate=True) if blobs is None else blobs.get(text[5:])
        return cls(data, cast(Mode, mode))

    @classmethod
    def __get_pydantic_core_schema__(cls, *_: object) -> core_schema.CoreSchema:
        def encode(file: File, info: core_schema.SerializationInfo) -> str:
            return file.encode() if info.context is None else f"{file.mode}:{info.context.put(file)}"

        return core_schema.with_info_plain_validator_function(
            lambda text, info: cls.decode(text, info.context),
            serialization=core_schema.plain_serializer_function_ser_schema(encode, info_arg=True),
        )


Changes = dict[str, File | None]
"""What to write at each path; None deletes."""


class Tree(Mapping[str, File]):
    """An immutable map of relative path to file, within the size limits.

    No path leads through a file or a link, and no link leads out, so writing a tree to an empty
    folder touches nothing outside it.
    """

    def __init__(self, files: Mapping[str, File] | None = None) -> None:
        self._files = dict(files or {})
        self._check(self._files)

    def __getitem__(self, path: str) -> File:
        return self._files[path]

    def __iter__(self) -> Iterator[str]:
        return iter(self._files)

    def __len__(self) -> int:
        return len(self._files)

    def __repr__(self) -> str:
        return f"<Tree of {len(self)} files, {self.digest[:12]}>"

    @cached_property
    def digest(self) -> str:
        return digest({path: f"{file.mode}:{file.sha}" for path, file in self._files.items()})

    @cached_property
    def folders(self) -> frozenset[str]:
        direct = {path.rpartition("/")[0] for path in self._files} - {""}
        return frozenset(direct.union(*map(parents, direct)))

    def _check(self, paths: Iterable[str]) -> None:
        if problem := size_problem(len(self), sum(len(file.data) for file in self._files.values())):
            raise InputError(f"the tree holds {problem}")
        for path in paths:
            if problem := path_problem(path):
                raise InputError(f"{path[:200]!r}: {problem}")
        if clash := next((folder for folder in self.folders if folder in self._files), None):
            raise InputError(f"{clash!r} is both a file and a folder")
        if escaping := _escaping(self._files):
            raise InputError(f"{escaping[0]!r}: a link that leads out of the repo")

    def resolve(self, path: str) -> str | None:
        """Where a relative path leads once links are followed; None if it leaves the tree."""
        return _resolve(self._files, path)

    def under(self, folder: str) -> "Tree":
        """The tree below one folder."""
        start = len(folder) + 1
        return Tree().changed({p[start:]: f for p, f in self._files.items() if p.startswith(folder + "/")})

    def changed(self, changes: Mapping[str, File | None], left_out: dict[str, str] | None = None) -> "Tree":
        """A new tree. A written file displaces whatever file or folder stands in its way.

        Links that would lead out are dropped, and added to `left_out`.
        """
        if not changes:
            return self
        files = dict(self._files)
        written = {path: file for path, file in changes.items() if file is not None}
        displaced = tuple(path + "/" for path in written if path in self.folders)
        doomed = [path for path in files if path.startswith(displaced)] if displaced else []
        for path in (*changes, *doomed, *(parent for new in written for parent in parents(new))):
            files.pop(path, None)
        files |= written
        while escaping := _escaping(files):
            for path in escaping:
                del files[path]
                if left_out is not None:
                    left_out[path] = "a link that leads out of the repo"
        tree = Tree.__new__(Tree)
        tree._files = files
        tree._check(written)
        return tree

    def changes_to(self, other: "Tree") -> Changes:
        """What turns this tree into `other`."""
        if other is self:
            return {}
        old, new = self._files, other._files
        deleted: Changes = {path: None for path in old if path not in new}
        return deleted | {p: f for p, f in new.items() if (was := old.get(p)) is not f and was != f}

    @classmethod
    def read(cls, folder: Path, left_out: dict[str, str] | None = None) -> "Tree":
        """Read a folder. What cannot be in a tree is added to `left_out`, with the reason."""
        walk = Walk(str(folder.resolve()))
        try:
            found = {path: walk.read(path, info) for path, info in list(walk)}
        except TooLarge as error:
            raise InputError(f"{folder} holds {error}") from None
        except OSError as error:
            raise InputError(f"{error.filename}: {error.strerror}") from None
        if left_out is not None:
            left_out.update(walk.left_out)
        files = {path: File(data, cast(Mode, mode)) for path, (mode, data) in found.items()}
        return cls().changed(files, left_out)

    def write(self, folder: Path) -> None:
        """Write into a folder that is new or empty."""
        folder.mkdir(parents=True, exist_ok=True)
        if any(folder.iterdir()):
            raise InputError(f"{folder} is not empty. Choose a new folder.")
        for name in sorted(self.folders):
            (folder / name).mkdir()
        for path, file in self._files.items():
            if file.mode == "link":
                (folder / path).symlink_to(os.fsdecode(file.data))
            else:
                (folder / path).touch(0o777 if file.mode == "exec" else 0o666, exist_ok=False)
                (folder / path).write_bytes(file.data)

    @classmethod
    def of(cls, texts: Mapping[str, str | bytes]) -> Self:
        """A tree of plain files."""
        return cls({p: File(t.encode() if isinstance(t, str) else t) for p, t in texts.items()})

    @classmethod
    def __get_pydantic_core_schema__(cls, _: object, handler: Any) -> core_schema.CoreSchema:
        def build(value: object, inner: core_schema.ValidatorFunctionWrapHandler) -> Tree:
            try:
                return value if isinstance(value, Tree) else cls(inner(value))
            except InputError as error:
                raise ValueError(str(error)) from None

        files = handler.generate_schema(dict[str, File])
        plain = core_schema.plain_serializer_function_ser_schema(lambda t: t._files, return_schema=files)
        return core_schema.no_info_wrap_validator_function(build, files, serialization=plain)


def parents(path: str) -> list[str]:
    """`a/b/c` gives `a` and `a/b`."""
    parts = path.split("/")
    return ["/".join(parts[:end]) for end in range(1, len(parts))]


def _escaping(files: Mapping[str, File]) -> list[str]:
    return [path for path, file in files.items() if file.mode == "link" and _resolve(files, path) is None]


def _resolve(files: Mapping[str, File], path: str) -> str | None:
    pending, reached, hops = path.split("/")[::-1], list[str](), 0
    while pending:
        part = pending.pop()
        if part == "..":
            if not reached:
                return None
            reached.pop()
        elif part not in ("", "."):
            file = files.get("/".join([*reached, part]))
            if file is None or file.mode != "link":
                reached.append(part)
                continue
            hops += 1
            if hops > 40 or file.data[:1] in (b"", b"/") or b"\0" in file.data or len(file.data) > 1024:
                return None
            pending += os.fsdecode(file.data).split("/")[::-1]
    return "/".join(reached)
