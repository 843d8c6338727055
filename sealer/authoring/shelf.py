"""Where new tasks go: a set's folder, or a set in a vault. Nothing there is ever overwritten."""

import re
import shutil
import unicodedata
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Protocol

from harness.errors import CheckError, InputError
from harness.files import holds_something, locked, write_atomic
from harness.records import load_json, load_toml, parse
from sealer.source import SetSettings, Source, TaskSet, load_task, task_folders, to_toml, write_task
from sealer.vault.local import LocalVault
from sealer.vault.seal import Seal, seal


class Shelf(Protocol):
    settings: SetSettings
    folder: Path
    """All that is hidden stays in here."""

    def sources(self) -> list[Source]: ...

    def holds(self, id: str) -> bool: ...

    def add(self, source: Source) -> None:
        """After a crash the task is there whole, or not at all."""

    def finish(self) -> str:
        """Make the added tasks usable, and return the `SET` that names them."""


class FolderShelf:
    """The folder and its taskset.toml are made with the first task."""

    def __init__(self, folder: Path, requirements: tuple[str, ...] = ()) -> None:
        self.folder, self._toml = folder, folder / "taskset.toml"
        if (folder / "task.toml").exists():
            raise InputError(f"{folder} is one task. Name the folder above it, which holds the set.")
        if folder.exists() and not folder.is_dir():
            raise InputError(f"{folder} is a file. Name a folder for the set.")
        wanted = {"name": set_name(folder), "requirements": requirements}
        exists = self._toml.exists()
        self.settings = load_toml(self._toml, SetSettings) if exists else parse(SetSettings, wanted, "SET")
        if missing := [line for line in requirements if line not in self.settings.requirements]:
            raise InputError(f"{self._toml} does not list {missing[0]}. Add it to `requirements` there.")

    def sources(self) -> list[Source]:
        return [load_task(task) for task in task_folders(self.folder)] if self.folder.exists() else []

    def holds(self, id: str) -> bool:
        return (self.folder / id).exists()

    def add(self, source: Source) -> None:
        if not self._toml.exists():
            write_atomic(self._toml, to_toml(self.settings))
        with new_folder(self.folder / source.id) as folder:
            write_task(source, folder)

    def finish(self) -> str:
        return str(self.folder)


class VaultShelf:
    """Added tasks wait inside the vault, and `finish` seals them as the set's next version.

    Several processes may add to one set, as when each writes one family.
    """

    def __init__(self, vault: LocalVault, name: str) -> None:
        self._store, self._sandbox, self.folder = vault.store, vault.sandbox, vault.store.folder
        self.settings = parse(SetSettings, {"name": name}, "--into")
        if self._store.sets().get(name):
            self.settings = SetSettings(**self._store.seal(name)["settings"])
        self._waiting, self._lock = self.folder / "unsealed" / name, self.folder / "unsealed.lock"

    def sources(self) -> list[Source]:
        with locked(self._lock):
            return self._read(self._waiting.glob("*.json"))

    def holds(self, id: str) -> bool:
        with locked(self._lock):
            sealed = self._store.sets().get(self.settings.name)
            return (self._waiting / f"{id}.json").exists() or bool(sealed and id in sealed.tasks)

    def add(self, source: Source) -> None:
        write_atomic(self._waiting / f"{source.id}.json", source.model_dump_json())

    def finish(self) -> str:
        with locked(self._lock):
            if waiting := list(self._waiting.glob("*.json")):
                taskset = TaskSet(settings=self.settings, sources=tuple(self._read(waiting)))
                try:
                    seal(self._store, Seal(taskset=taskset), self._sandbox)
                except CheckError as error:
                    raise CheckError(
                        f"{error}\nDelete those from {self._waiting}, and run it again."
                    ) from None
                for path in waiting:
                    path.unlink()
        sealed = self._store.sets().get(self.settings.name)
        return sealed.ref if sealed else self.settings.name

    def _read(self, waiting: Iterable[Path]) -> list[Source]:
        name = self.settings.name
        sealed = self._store.taskset(name).sources if self._store.sets().get(name) else ()
        added = [load_json(path, Source) for path in sorted(waiting)]
        return list({source.id: source for source in (*added, *sealed)}.values())


def set_name(folder: Path) -> str:
    name = unicodedata.normalize("NFC", folder.resolve().name)
    return re.sub(r"^\W+", "", re.sub(r"[^\w .+-]+", "-", name))[:100] or "tasks"


def slug(text: str) -> str:
    """Lower-case ASCII words joined by hyphens."""
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    return "-".join(re.findall(r"[a-z0-9]+", plain.lower()))


def check_new(out: Path) -> None:
    if out.is_file() or holds_something(out):
        raise InputError(f"{out} exists already, and was left as it is. Choose a new name.")


@contextmanager
def new_folder(out: Path) -> Iterator[Path]:
    """A folder to fill, which becomes `out` only if that succeeds."""
    check_new(out)
    # An empty folder that exists is filled in place: it may be a mount, or a shell's current folder.
    in_place = out.exists()
    partial = (out if in_place else out.parent) / f".{uuid.uuid4().hex}.partial"
    partial.mkdir(parents=True)
    try:
        yield partial
        if in_place:
            for entry in list(partial.iterdir()):
                entry.rename(out / entry.name)
        else:
            partial.rename(out)
    finally:
        shutil.rmtree(partial, ignore_errors=True)
