"""A task as a model writes it: whole files in its replies, which are never written to the host as such."""

import re
import tomllib
from typing import Annotated

from pydantic import StringConstraints

from harness.errors import InputError
from harness.guest.folder import path_problem
from harness.records import Record, Strings, parse
from harness.tree import File, Tree
from sealer.source import MAX_ISSUE_BYTES, Source, TaskSettings

_MARKER = re.compile(r"^=== *(?:(FILE|DELETE):? +(.+?)|END) *=== *$\n?", re.MULTILINE | re.IGNORECASE)
_FENCED = re.compile(r"\s*(`{3,})[\w-]*\n(.*\n)\1\s*", re.DOTALL)
_PLACE = re.compile(
    r"task\.toml|issue\.md|(repo|hidden|fixes/(reference|(wrong|right)-[a-z0-9_-]{1,50}))/.+", re.DOTALL
)


class _Header(Record):
    """All that a model may set. `ignore` or `source` would let it talk its way past the validator."""

    id: Annotated[str, StringConstraints(pattern=r"^[a-z0-9][a-z0-9-]{0,59}$")]
    root_cause: Strings = ()


class Manuscript:
    def __init__(self) -> None:
        self._files: dict[str, str] = {}

    def take(self, reply: str, cut_off: bool = False) -> list[str]:
        """Apply a reply's files to those of earlier replies, and return what was wrong with it."""
        pieces = _MARKER.split(reply.replace("\r\n", "\n"))
        blocks = list(zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True))
        problems = []
        if cut_off and blocks and blocks[-1][0]:
            problems.append(f"the reply was cut off: go on from the start of {blocks.pop()[1][:200]}")
        elif not any(verb for verb, _, _ in blocks):
            problems.append("the reply holds no `=== FILE path ===` line")
        for verb, path, text in blocks:
            if not verb:
                continue
            if verb.upper() == "DELETE":
                self._files = {p: t for p, t in self._files.items() if not f"{p}/".startswith(f"{path}/")}
            elif problem := path_problem(path) or (not _PLACE.fullmatch(path) and "not a part of a task"):
                problems.append(f"{path[:200]!r} was dropped: {problem}")
            else:
                # An issue may well begin with one code block and end with another.
                fenced = not path.endswith(".md") and _FENCED.fullmatch(text)
                text = (fenced[2] if fenced else text).rstrip("\n")
                self._files[path] = text and text + "\n"
        return problems

    def source(self, family: str, author: str) -> Source:
        """Raises InputError, with words for the model, if the files do not make a task."""
        for name in ("task.toml", "issue.md"):
            if name not in self._files:
                raise InputError(f"{name} is missing")
        try:
            header = parse(_Header, tomllib.loads(self._files["task.toml"]), "task.toml")
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            raise InputError(f"task.toml is not valid TOML: {error}") from None
        issue = self._files["issue.md"].replace("\r", "\n").lstrip("\ufeff").strip()
        if len(issue.encode()) >= MAX_ISSUE_BYTES:
            raise InputError("issue.md is far too long")
        files = Tree.of(self._files)
        repo = files.under("repo")
        names = sorted({path.split("/")[1] for path in files if path.startswith("fixes/")})
        return Source(
            id=header.id,
            settings=TaskSettings(family=family, author=author, root_cause=header.root_cause),
            issue=issue,
            repo=repo,
            hidden=files.under("hidden"),
            fixes={name: repo.changes_to(repo.changed(files.under(f"fixes/{name}"))) for name in names},
        )


def files_of(source: Source) -> list[tuple[str, File]]:
    """A task in the layout that a model writes, with the most telling parts first."""
    return [
        ("issue.md", File(source.issue.encode())),
        *((f"hidden/{path}", file) for path, file in source.hidden.items()),
        *((f"fixes/reference/{p}", f) for p, f in source.fixes.get("reference", {}).items() if f),
        *((f"repo/{path}", file) for path, file in source.repo.items()),
    ]
