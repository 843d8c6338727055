"""A vault's folder, which only its owner can read: sealed tasks, the ledger, and gradings' details."""

import contextlib
import functools
import json
import os
import traceback
from pathlib import Path

from pydantic import ValidationError

from harness.blobs import Blobs
from harness.errors import InputError, MismatchError, VaultError
from harness.files import holds_something, now, write_atomic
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
        self.log = folder / "vault.log"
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
        task_digest(seal, id)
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

    def keep_details(self, grading: Grading) -> str | None:
        """The blob that holds them, if there are any."""
        if not (grading.failures or grading.output):
            return None
        return self._blobs.put(File(grading.model_dump_json().encode()))

    def gradings(self, run_or_entry: str, cell: str = "") -> list[tuple[Entry, Grading]]:
        """With their details. `cell` picks those whose name has all of its parts."""
        with self.ledger.current():
            entries = self.ledger.gradings(run_or_entry)
            if not entries and run_or_entry.isdecimal() and 0 < int(run_or_entry[:20]) <= len(self.ledger):
                entries = self.ledger.read([int(run_or_entry[:20])])
        return [
            (entry, self._details(entry))
            for entry in entries
            if entry["kind"] == "grading" and set(cell.split("/")) <= {"", *entry["cell"].split("/")}
        ]

    def _details(self, entry: Entry) -> Grading:
        if entry["details"] is None:
            return Grading(verdict=entry["verdict"])
        return Grading.model_validate_json(self._blobs.get(entry["details"]))

    def withhold(self, what: str) -> VaultError:
        """Log the exception at hand, whose text may quote what is hidden, and give one that does not."""
        with contextlib.suppress(OSError), self.log.open("a", errors="backslashreplace") as file:
            file.write(f"{now()} {traceback.format_exc()}")
        return VaultError(f"{what}. The vault's owner can read why in {self.log}.")


def task_digest(seal: Entry, id: str) -> str:
    """Of the public half."""
    if id not in seal["records"]:
        raise InputError(f"{seal['set']['name']} has no task `{id}`. {suggest(id, seal['records'])}")
    return str(seal["set"]["tasks"][id]["digest"])


def info(seal: Entry) -> SetInfo:
    return SetInfo(**seal["set"], stamp=stamp(seal))


def ref_of(seal: Entry) -> str:
    return "{name}@{version}".format(**seal["set"])
