"""Task sets as their authors keep them: a folder of tasks, each with its hidden tests and fixes."""

import os
import re
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path
from typing import Annotated

import tomli_w
from pydantic import AfterValidator, BeforeValidator, Field, StringConstraints

from harness import patches
from harness.errors import InputError
from harness.files import INSTALLED, read_text
from harness.guest.folder import LITTER, path_problem
from harness.records import Name, Record, Strings, digest, load_toml, parse, suggest
from harness.sandbox.box import CORES
from harness.task import Task
from harness.tree import Changes, File, Tree

SHIPPED = INSTALLED / "tasksets"
REFERENCE = "reference"
MAX_TASKS = 10_000
MAX_ISSUE_BYTES = 1 << 20

_PARTS = ("task.toml", "issue.md", "repo", "hidden", "fixes")
_FIX = re.compile(r"(reference|(?:wrong|right)-.+)\.(?:patch|diff)", re.IGNORECASE)


def composed(name: str) -> str:
    """macOS keeps an accent apart from its letter in a file's name."""
    return unicodedata.normalize("NFC", name)


def on_disk(base: Path, written: str) -> Path:
    """The path that a settings file means, whichever system wrote the file or named the folders."""
    forms = written, composed(written), unicodedata.normalize("NFD", written)
    paths = [base / os.path.expanduser(form.replace("\\", "/")) for form in forms]
    return next(filter(os.path.exists, paths), paths[0])


def _folders(paths: tuple[str, ...]) -> tuple[str, ...]:
    cleaned = [Path(path.replace("\\", "/")).as_posix() for path in paths]
    for path in cleaned:
        if path != "." and (problem := path_problem(path)):
            raise ValueError(f"{path!r}: {problem}")
    return tuple(path for path in cleaned if path != ".")


def _requirements(lines: tuple[str, ...]) -> tuple[str, ...]:
    for line in lines:
        # pip builds what a path or URL points to, which would run its code outside a sandbox.
        if not re.fullmatch(r"[A-Za-z0-9][\w.-]*(\[[\w, .-]*\])? *([<>=!~][\w<>=!~*+., ]+)?(;[^@/]*)?", line):
            raise ValueError(f"{line!r} is not a package name with an optional version, like attrs==25.3.0")
        if re.search(r"\.(zip|whl|tar|tgz|gz|bz2|xz)\b", line):
            raise ValueError(f"{line!r} is a file. Name a package that has wheels.")
    return lines


def _family(word: object) -> object:
    """Any word is a family, so another way to type one would silently make a second."""
    return unicodedata.normalize("NFKC", word).strip().rstrip(".").lower() if isinstance(word, str) else word


class SetSettings(Record):
    """taskset.toml"""

    name: Annotated[Name, AfterValidator(composed)]
    description: str = ""
    requirements: Annotated[Strings, AfterValidator(_requirements)] = ()
    image: str | None = None
    suite: Name | None = None


class TaskSettings(Record):
    """task.toml"""

    family: Annotated[str, StringConstraints(min_length=1, max_length=50), BeforeValidator(_family)]
    author: str | None = None
    source: str | None = None
    """Where an imported task came from."""
    draft: bool = False
    timeout: Annotated[float, Field(gt=0, le=3600)] = 30
    """Seconds of CPU for one run of the tests."""
    pythonpath: Annotated[Strings, AfterValidator(_folders)] | None = None
    ignore: Strings = ()
    root_cause: Strings = ()


class Source(Record):
    """A whole task."""

    id: Name
    settings: TaskSettings
    issue: str
    repo: Tree
    hidden: Tree
    fixes: dict[str, Changes]
    """By name: `reference`, `right-*` and `wrong-*`."""
    unusable: dict[str, str] = {}
    """The fixes that did not apply, and why."""
    left_out: dict[str, str] = {}

    @cached_property
    def task(self) -> Task:
        """The public half."""
        settings, pythonpath = self.settings, self.settings.pythonpath
        if pythonpath is None:
            in_src = any(path.startswith("src/") and path.endswith(".py") for path in self.repo)
            pythonpath = ("src",) if in_src and "src/__init__.py" not in self.repo else ()
        shared = settings.model_dump(include={"family", "author", "draft"})
        return Task(id=self.id, issue=self.issue, repo=self.repo, pythonpath=pythonpath, **shared)

    @cached_property
    def digest(self) -> str:
        fixes = {name: self.fixed(name).digest for name in self.fixes}
        settings = self.settings.model_dump(exclude_defaults=True)
        return digest([self.id, settings, self.issue, self.repo.digest, self.hidden.digest, fixes])

    def fixed(self, name: str = REFERENCE) -> Tree:
        return self.repo.changed(self.fixes[name])

    def named(self, kind: str) -> list[str]:
        """The names of the `right` or the `wrong` fixes."""
        return sorted(name for name in self.fixes if name.startswith(kind + "-"))


class TaskSet(Record):
    settings: SetSettings
    sources: tuple[Source, ...]

    @cached_property
    def digest(self) -> str:
        settings = self.settings.model_dump(exclude_defaults=True)
        return digest([settings, sorted(source.digest for source in self.sources)])

    def source(self, id: str) -> Source:
        found = {source.id: source for source in self.sources}
        if id not in found:
            raise InputError(f"{self.settings.name} has no task `{id}`. {suggest(id, found)}")
        return found[id]


def locate(name: str, base: Path = Path()) -> Path | None:
    """The folder that `SET` stands for, if it is a folder or a shipped set."""
    local, shipped = on_disk(base, name), SHIPPED / name.lower()
    for folder in (local, shipped) if re.fullmatch(r"\w[\w.-]*", name) else (local,):
        if (folder / "taskset.toml").is_file():
            return folder.resolve()
    if (local / "task.toml").is_file():
        raise InputError(f"{local} is one task. Name the folder above it, which holds taskset.toml.")
    if local.is_dir() and "/" in name:
        raise InputError(f'{local} has no taskset.toml. Add one that says: name = "{local.resolve().name}"')
    return None


def shipped() -> list[str]:
    return sorted(path.parent.name for path in SHIPPED.glob("*/taskset.toml"))


def nearby() -> list[str]:
    """What a mistyped `SET` may have meant: a shipped set, or one in the current folder."""
    return [*shipped(), *(path.parent.name for path in Path().glob("*/taskset.toml"))]


def find(name: str) -> Path:
    """Like `locate`, for commands that cannot work on a sealed set."""
    if folder := locate(name):
        return folder
    raise InputError(
        f"`{name}` is not a shipped set or a folder with a taskset.toml. {suggest(name, nearby())}"
    )


def task_folders(folder: Path) -> list[Path]:
    """A folder with none of a task's parts, such as `.git` or `notes`, is not a task."""
    entries = [e for e in folder.iterdir() if not (e.name.startswith(".") or LITTER.fullmatch(e.name))]
    found = sorted(entry for entry in entries if any((entry / part).exists() for part in _PARTS))
    if len(found) > MAX_TASKS:
        raise InputError(f"{folder} holds more than the limit of {MAX_TASKS:,} tasks")
    for path in (path for task in found for path in task.iterdir()):
        # It loads on macOS and Windows, so its author may never have seen it fail.
        if (name := path.name.lower()) in _PARTS and not path.with_name(name).exists():
            raise InputError(f"{path}: letter case matters here. Rename it to {name}.")
    return found


def load_set(folder: Path, only: list[str] | None = None) -> TaskSet:
    settings = load_toml(folder / "taskset.toml", SetSettings)
    found = {composed(task.name): task for task in task_folders(folder)}
    if not found:
        raise InputError(f"{folder} holds no task. `sealer new {folder} NAME` makes one.")
    only = list(map(composed, only or ()))
    for id in only:
        if id not in found:
            raise InputError(f"{settings.name} has no task `{id}`. {suggest(id, found)}")
    with ThreadPoolExecutor(CORES) as pool:
        sources = tuple(pool.map(load_task, [task for id, task in found.items() if not only or id in only]))
    return TaskSet(settings=settings, sources=sources)


def load_task(folder: Path) -> Source:
    settings = load_toml(folder / "task.toml", TaskSettings)
    issue = read_text(folder / "issue.md", MAX_ISSUE_BYTES).strip()
    left_out: dict[str, str] = {}
    repo = Tree.read(folder / "repo", left_out)
    hidden = Tree.read(folder / "hidden", left_out) if (folder / "hidden").exists() else Tree()
    fixes, unusable = {}, {}
    patches.git_module()  # that git is missing is no fault of a fix
    for path in sorted((folder / "fixes").glob("[!.]*")):
        if named := _FIX.fullmatch(path.name):
            kind, dash, label = named[1].partition("-")
            name = kind.lower() + dash + composed(label)
            if name in fixes or name in unusable:
                raise InputError(f"{path.parent} holds two files for the fix `{name}`. Delete one.")
            try:
                fixes[name] = repo.changes_to(patches.apply(repo, patches.read(path)))
            except InputError as error:
                unusable[name] = str(error)
        elif re.search(r"\.(patch|diff)(\.txt)?$", path.name, re.IGNORECASE):
            raise InputError(f"{path}: a fix is named reference.patch, wrong-NAME.patch or right-NAME.patch")
    parts = {"issue": issue, "repo": repo, "hidden": hidden, "fixes": fixes, "unusable": unusable}
    named_parts = {"id": composed(folder.name), "settings": settings, "left_out": left_out, **parts}
    return parse(Source, named_parts, str(folder))


def fingerprint(folder: Path) -> str:
    """A hash of a set's files as they lie, which is much quicker to get than its digest."""
    tasks = {task.name: _raw(task) for task in task_folders(folder)}
    return digest([read_text(folder / "taskset.toml"), tasks])


def _raw(task: Path) -> list[str | None]:
    texts = [read_text(task / name) for name in ("task.toml", "issue.md")]
    trees = [Tree.read(task / part).digest if (task / part).exists() else None for part in ("repo", "hidden")]
    fixes = [
        path.name + File(patches.read(path)).sha for path in sorted(task.glob("fixes/*")) if path.is_file()
    ]
    return [*texts, *trees, *fixes]


def to_toml(settings: SetSettings | TaskSettings) -> str:
    return tomli_w.dumps(settings.model_dump(exclude_defaults=True))


def write_task(source: Source, folder: Path) -> None:
    """Write a task into a new folder, from which `load_task` reads the same task."""
    fixes = {f"fixes/{name}.patch": patches.diff(source.repo, source.fixed(name)) for name in source.fixes}
    Tree.of({"task.toml": to_toml(source.settings), "issue.md": source.issue + "\n", **fixes}).write(folder)
    source.repo.write(folder / "repo")
    source.hidden.write(folder / "hidden")
