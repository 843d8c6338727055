"""A vault's folder, which only its owner can read: sealed tasks, the ledger, and gradings' details."""

import functools
import json
import os
from pathlib import Path

from pydantic import ValidationError

from harness.blobs import Blobs
from harness.errors import InputError, MismatchError
from harness.files import holds_something, write_atomic
from harness.records import FORMAT, Record, load_json, suggest
from harness.tree import File
from sealer.grading.rubric import Rubric
from sealer.source import SetSettings, Source, TaskSet
from sealer.vault.ledger import Entry, Ledger, stamp
from sealer.vault.protocol import SetInfo, Sets
from sealer.verdict import Grading


class _Marker(Record):
    format: int = FORMAT


class SealedTask(Record):
    source: Source
    rubric: Rubric
    warnings: tuple[str, ...]


class Store:
    """The ledger is the index: a seal's entry names the blob of each of its tasks."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder = folder.expanduser().resolve()
        marker = folder / "vault.json"
        try:
            if holds_something(folder) and not marker.exists():
                raise InputError(f"{folder} is not a vault, and is not empty. Name a new folder.")
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            if folder.stat().st_uid != os.getuid():
                # Files that root wrote here would lock the owner out.
                raise InputError(f"{folder} belongs to another user. Reach it as that user, or over ssh://.")
            if folder.stat().st_mode & 0o077:
                folder.chmod(0o700)
            if not marker.exists():
                write_atomic(marker, _Marker().model_dump_json())
        except OSError as error:
            raise InputError(f"Cannot open the vault {folder}: {error.strerror}") from None
        load_json(marker, _Marker)
        self.ledger = Ledger(folder / "ledger.jsonl")
        self._blobs = Blobs(folder / "blobs")
        self.load = functools.lru_cache(maxsize=256)(self._load)

    def seals(self) -> list[Entry]:
        with self.ledger.current():
            return list(self.ledger.entries["seal"])

    def sets(self) -> Sets:
        return Sets(sets=tuple(map(info, self.seals())))

    def seal(self, ref: str) -> Entry:
        for entry in reversed(self.seals()):
            if ref in (entry["set"]["name"], ref_of(entry)):
                return entry
        raise InputError(self.sets().missing(ref))

    def task(self, seal: Entry, id: str) -> SealedTask:
        if id not in seal["records"]:
            raise InputError(f"{seal['set']['name']} has no task `{id}`. {suggest(id, seal['records'])}")
        return self.load(seal["records"][id])

    def taskset(self, ref: str) -> TaskSet:
        """A sealed version, whole."""
        seal = self.seal(ref)
        sources = tuple(self.task(seal, id).source for id in seal["records"])
        return TaskSet(settings=SetSettings(**seal["settings"]), sources=sources)

    def put(self, task: SealedTask) -> str:
        return self._blobs.put(File(task.model_dump_json(context=self._blobs).encode()))

    def _load(self, sha: str) -> SealedTask:
        try:
            return SealedTask.model_validate(json.loads(self._blobs.get(sha)), context=self._blobs)
        except ValidationError:  # its text would quote what is hidden
            raise MismatchError(f"{self.folder}: the sealed task {sha[:12]} cannot be read") from None

    def keep_details(self, entry: int, grading: Grading) -> None:
        write_atomic(self.folder / f"details/{entry}.json", grading.model_dump_json())

    def gradings(self, run_or_entry: str, cell: str = "") -> list[tuple[Entry, Grading]]:
        """With their details. `cell` picks those whose name has all of its parts."""
        found = []
        for entry in self.ledger.checked():
            chosen = entry["kind"] == "grading" and run_or_entry in (entry["run"], str(entry["entry"]))
            if chosen and set(cell.split("/")) <= {"", *entry["cell"].split("/")}:
                path = self.folder / f"details/{entry['entry']}.json"
                found.append(
                    (entry, load_json(path, Grading) if path.exists() else Grading(verdict=entry["verdict"]))
                )
        return found


def info(seal: Entry) -> SetInfo:
    return SetInfo(**seal["set"], stamp=stamp(seal))


def ref_of(seal: Entry) -> str:
    return "{name}@{version}".format(**seal["set"])
