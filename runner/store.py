"""The run folder. Records are only ever added, atomically, and each carries its own checksum.

run.json                          the plan, the task set's digests, the lock
tasks/ID.json                     public halves
cells/ARM/TASK/REPEAT/            attempt-N.json and verdict-N.json
corrections/ notes/ summaries/    N.json
blobs/                            file contents, by hash
"""

import functools
import hashlib
import json
import os
import re
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel
from pydantic_core import PydanticSerializationError, to_json

from harness.blobs import Blobs
from harness.errors import InputError, MismatchError
from harness.events import Attempt
from harness.files import holds_something, locked, write_atomic
from harness.records import R, digest, parse, read_stored, suggest
from harness.task import Task
from runner.plan.experiment import RUNS
from runner.records import Cell, Correction, Note, Run, Scoring, Summary
from runner.reserve import Reserve
from sealer.vault.protocol import Graded, SetInfo


class CellRecords(NamedTuple):
    attempts: list[Attempt]
    """Oldest first. All but the last are void."""
    scorings: list[Scoring]

    @property
    def attempt(self) -> Attempt | None:
        """The one to grade."""
        return self.attempts[-1] if self.attempts and not self.attempts[-1].void else None

    def gradings(self, corrections: int) -> list[Graded]:
        """The attempt's verdicts, oldest first. Those of a regrade that did not finish do not count."""
        tree = self.attempt and self.attempt.tree
        return [
            s.graded
            for s in self.scorings
            if s.graded and s.graded.tree == tree and s.correction <= corrections
        ]


class State(NamedTuple):
    """What a run's corrections come to."""

    corrections: int
    set: SetInfo
    source: str
    dropped: frozenset[str]


def find_run(name: str | Path) -> Path:
    """A run's folder from its path, its name under runs/, or `latest`."""
    for path in (Path(name), RUNS / name):
        if (path / "run.json").is_file():
            return path
    runs = all_runs(RUNS)
    if str(name) != "latest":
        known = ["latest", *(run.name for run in runs)]
        mend = f" {suggest(Path(name).name, known)}" if runs else ""
        raise InputError(f"{name} is not a run folder: it has no run.json.{mend}")
    if not runs:
        raise InputError(
            f"There is no run under {RUNS}/ here. Name a run's folder, or make one with `runner eval`."
        )
    return max(runs, key=_age)


def _age(run: Path) -> tuple[str, float]:
    """A copy has lost its files' times, and one damaged run must not hide the others."""
    written = (run / "run.json").stat().st_mtime
    try:
        return str(json.loads((run / "run.json").read_bytes())["created"]), written
    except (ValueError, LookupError, TypeError):
        return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(written)), written


def all_runs(folder: Path) -> list[Path]:
    return sorted(path.parent for path in folder.glob("*/run.json"))


def refuse_existing(path: Path) -> None:
    if path.is_file() or holds_something(path):
        mend = f"`runner resume {path}` finishes it" if (path / "run.json").exists() else "Name a new folder"
        raise InputError(f"{path} exists, and a run never overwrites anything. {mend}.")


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.task = functools.lru_cache(maxsize=1024)(self._task)
        self.reserve = Reserve(path)
        self._blobs = Blobs(path / "blobs")
        self._writable = threading.Event()

    @classmethod
    def open(cls, name: str | Path) -> "RunFolder":
        folder = cls(find_run(name))
        _ = folder.run
        return folder

    @functools.cached_property
    def run(self) -> Run:
        return self._read(self.path / "run.json", Run)

    def cell(self, cell: Cell) -> CellRecords:
        folder = self.path / "cells" / str(cell)
        names = _listing(folder)
        return CellRecords(
            self._series(folder, "attempt-", Attempt, names), self._series(folder, "verdict-", Scoring, names)
        )

    def corrections(self) -> list[Correction]:
        return self._whole_series("corrections", Correction)

    def state(self) -> State:
        found = self.corrections()
        if not found:
            return State(0, self.run.set, str(self.run.options.taskset), frozenset())
        return State(
            len(found), found[-1].set, found[-1].source, frozenset().union(*(c.dropped for c in found))
        )

    def notes(self) -> list[Note]:
        return self._whole_series("notes", Note)

    def summaries(self) -> list[Summary]:
        return self._whole_series("summaries", Summary)

    def files(self) -> dict[str, str]:
        """The hash of each record that results are computed from."""
        patterns = ("run.json", "cells/*/*/*/[!.]*.json", "corrections/[!.]*.json")
        return {
            path.relative_to(self.path).as_posix(): hashlib.sha256(path.read_bytes()).hexdigest()
            for pattern in patterns
            for path in sorted(self.path.glob(pattern))
        }

    @contextmanager
    def writing(self, reserve: int = 0) -> Iterator[None]:
        """Be the run's only writer. `reserve` bytes are set aside, to save finished work on a full disk."""
        with ExitStack() as stack:
            try:
                self.path.mkdir(parents=True, exist_ok=True)
                stack.enter_context(locked(self.path / ".lock", wait=False))
            except BlockingIOError:
                raise InputError(f"Another process is writing to {self.path}. Wait for it to end.") from None
            except OSError as error:
                raise InputError(f"Cannot write to {self.path}: {error.strerror}.") from None
            stack.callback(self.reserve.release)
            stack.callback(self._writable.clear)
            if reserve:
                self.reserve.set_aside(reserve)
            self._writable.set()
            yield

    def start(self, run: Run) -> None:
        refuse_existing(self.path)
        self._write(self.path / "run.json", run)
        self.run = run

    def has_task(self, id: str) -> bool:
        return (self.path / f"tasks/{id}.json").exists()

    def add_task(self, task: Task) -> None:
        self._write(self.path / f"tasks/{task.id}.json", task)

    def add_attempt(self, cell: Cell, attempt: Attempt) -> None:
        self._append(self.path / "cells" / str(cell), "attempt-", attempt)

    def add_scoring(self, cell: Cell, scoring: Scoring) -> None:
        self._append(self.path / "cells" / str(cell), "verdict-", scoring)

    def add_correction(self, correction: Correction) -> None:
        self._append(self.path / "corrections", "", correction)

    def add_summary(self, summary: Summary) -> None:
        self._append(self.path / "summaries", "", summary)

    def add_note(self, note: Note) -> None:
        """A note may be added to a run that is in progress."""
        notes = RunFolder(self.path / "notes")
        with notes.writing():
            notes._append(notes.path, "", note)

    def _task(self, id: str) -> Task:
        return self._read(self.path / f"tasks/{id}.json", Task)

    def _append(self, folder: Path, prefix: str, record: BaseModel) -> None:
        number = max(_numbered(_listing(folder), prefix), default=0) + 1
        self._write(folder / f"{prefix}{number}.json", record)

    def _write(self, path: Path, record: BaseModel) -> None:
        if not self._writable.is_set():
            raise InputError(f"{self.path} is no longer held by this process")

        def write() -> None:
            data = self._dump(record)
            write_atomic(path, to_json(data | {"checksum": digest(data)}, indent=1) + b"\n")

        self.reserve.cover(write)

    def _dump(self, record: BaseModel) -> dict[str, object]:
        """This stores the record's files, and pydantic wraps whatever goes wrong in doing so."""
        try:
            return record.model_dump(mode="json", context=self._blobs)
        except PydanticSerializationError as error:
            raise (error.__cause__ if isinstance(error.__cause__, OSError) else error) from None

    def _read(self, path: Path, model: type[R]) -> R:
        data = read_stored(path)
        if not isinstance(data, dict) or data.pop("checksum", None) != digest(data):
            raise MismatchError(f"{path} does not match its checksum: it was edited or damaged.")
        return parse(model, data, str(path), self._blobs)

    def _series(self, folder: Path, prefix: str, model: type[R], names: list[str]) -> list[R]:
        records = []
        for _, name in sorted(_numbered(names, prefix).items()):
            try:
                records.append(self._read(folder / name, model))
            except InputError:
                # Half a record, as a copy that was cut short leaves, is no record. Its cell runs again.
                if not _cut_short((folder / name).read_bytes()):
                    raise
        return records

    def _whole_series(self, name: str, model: type[R]) -> list[R]:
        names = _numbered(_listing(self.path / name), "")
        return [self._read(self.path / name / names[number], model) for number in sorted(names)]


def _cut_short(data: bytes) -> bool:
    try:
        json.loads(data)
    except ValueError:
        return not data.rstrip().endswith(b"\n}")
    return False


def _listing(folder: Path) -> list[str]:
    with suppress(FileNotFoundError):
        return os.listdir(folder)
    return []


def _numbered(names: list[str], prefix: str) -> dict[int, str]:
    return {int(found[1]): name for name in names if (found := re.fullmatch(rf"{prefix}(\d+)\.json", name))}
