"""The ledger: a line of JSON for every seal, preregistration, run and grading, chained by hash."""

import hashlib
import itertools
import json
import os
import re
import threading
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

from pydantic_core import from_json

from harness.errors import MismatchError
from harness.files import locked, now
from sealer.vault.protocol import Stamp

Entry = dict[str, Any]
Kind = Literal["seal", "prereg", "run", "grading"]

# A line ends in the hash before it and its own, which is the SHA-256 of all that precedes `,"hash"`.
# So the chain is checked on bytes, and a grading, which nearly every line is, is parsed only on demand.
_END = b'"previous":"%b","hash":"%b"}\n'
_UNHASHED = len(b',"hash":""}\n') + 64
_GRADING = re.compile(rb'\{"kind":"grading","task":"([0-9a-f]{64})","run":("[^"]*")')


def stamp(entry: Entry) -> Stamp:
    return Stamp(entry=entry["entry"], time=entry["time"], hash=entry["hash"])


def summary(entry: Entry) -> str:
    """One line, whatever a runner put into its names and reasons."""
    match entry["kind"]:
        case "seal":
            text = "{name}@{version} {digest:.12} ({reason})".format_map(entry["set"])
        case "prereg":
            text = "{id} {plan:.12}".format_map(entry)
        case "run":
            text = "{run} on {set}".format_map(entry) + (
                f", plan {entry['lock']:.12}" if entry["lock"] else ""
            )
        case _:
            text = "{run} {cell} {purpose}: {verdict[status]} ({verdict[reason]}) {reason}".format_map(entry)
    return " ".join(text.split())


class Ledger:
    """Threads and processes may share the file. Use the rest of this class inside `current()`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.entries: dict[str, list[Entry]] = {"seal": [], "prereg": [], "run": []}
        self.runs: dict[str, Entry] = {}
        self._head = path.with_suffix(".head")
        """The last entry's number and hash. A chain alone cannot show that its end was cut off."""
        self.last_hash = b"0" * 64
        self._ends = array("q", [0])
        """Where each line ends, by its entry's number."""
        self._by_task: Counter[bytes] = Counter()
        self._by_run: defaultdict[bytes, list[int]] = defaultdict(list)
        self._by_cell: dict[str, defaultdict[str, list[int]]] = {}
        self._sound = False
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return len(self._ends) - 1

    @contextmanager
    def current(self) -> Iterator[None]:
        """Hold the ledger, having checked what is new in it. Raises MismatchError if it was edited."""
        with self._lock, locked(self.path):
            if self.path.stat().st_size != self._ends[-1] or not self._sound:
                self._sound = False
                self._catch_up()
                self._sound = True
            yield

    def append(self, kind: Kind, **facts: object) -> Entry:
        entry: Entry = {"kind": kind, **facts, "entry": len(self) + 1, "time": now()}
        line = chained(entry, self.last_hash)
        with self.path.open("ab") as file:
            file.truncate(self._ends[-1])  # a crash or a full disk may have left half a line
            file.write(line)
            file.flush()
            os.fsync(file.fileno())
        self._index(line)
        # Written second and in place, so that a crash can only leave it behind the ledger.
        with open(os.open(self._head, os.O_WRONLY | os.O_CREAT, 0o600), "wb") as file:
            file.write(b"%12d %b\n" % (len(self), self.last_hash))
        return dict(from_json(line))

    def times_graded(self, task: str) -> int:
        return self._by_task[task.encode()]

    def gradings(self, run: str, cell: str | None = None) -> list[Entry]:
        numbers = self._by_run.get(json.dumps(run).encode(), [])
        if cell is None or not numbers:
            return self.read(numbers)
        if run not in self._by_cell:
            cells = defaultdict(list)
            for entry in self.read(numbers):
                cells[entry["cell"]].append(entry["entry"])
            self._by_cell[run] = cells
        return self.read(self._by_cell[run].get(cell, []))

    def read(self, numbers: Iterable[int]) -> list[Entry]:
        entries = []
        with self.path.open("rb", buffering=0) as file:
            for number in numbers:
                start, end = self._ends[number - 1 : number + 1]
                line = os.pread(file.fileno(), end - start, start)
                if not line.endswith(b'"%b"}\n' % _hash_of(line)):  # it was edited since it was checked
                    raise self._broken(number)
                entries.append(from_json(line))
        return entries

    def lines(self) -> Iterator[bytes]:
        """Every line that was checked. Others may append meanwhile, so this needs no `current()`."""
        with self.path.open("rb") as file:
            yield from itertools.islice(file, len(self))

    def _catch_up(self) -> None:
        with self.path.open("rb") as file:
            size = file.seek(0, os.SEEK_END)
            file.seek(self._ends[-1])
            for line in file:
                if line.endswith(b"\n"):
                    self._index(line)
        head = re.fullmatch(
            r" *([1-9]\d*) (\w+)\n", self._head.read_text("latin-1") if self._head.exists() else ""
        )
        number = int(head[1]) if head else 0
        if size < self._ends[-1] or number > len(self):
            raise MismatchError(
                f"{self.path} has lost its end: it had {max(number, len(self))} entries. "
                f"Restore it from a copy, or delete {self._head.name} to accept the loss."
            )
        if head and self.read([number])[0]["hash"] != head[2]:
            raise self._broken(number)

    def _index(self, line: bytes) -> None:
        number, own = len(self._ends), _hash_of(line)
        if not line.endswith(_END % (self.last_hash, own)):
            raise self._broken(number)
        if grading := _GRADING.match(line):
            self._by_task[grading[1]] += 1
            self._by_run[grading[2]].append(number)
            if self._by_cell and (entry := from_json(line))["run"] in self._by_cell:
                self._by_cell[entry["run"]][entry["cell"]].append(number)
        else:
            entry = from_json(line)
            self.entries[entry["kind"]].append(entry)
            if entry["kind"] == "run":
                self.runs[entry["run"]] = entry
        self._ends.append(self._ends[-1] + len(line))
        self.last_hash = own

    def _broken(self, number: int) -> MismatchError:
        return MismatchError(
            f"{self.path}: the chain breaks at line {number}, which was edited or damaged. Restore a copy."
        )


def chained(entry: Entry, previous: bytes) -> bytes:
    """An entry's line, to follow the line whose hash is `previous`."""
    body = json.dumps(entry | {"previous": previous.decode()}, separators=(",", ":")).encode()[:-1]
    return b'%b,"hash":"%b"}\n' % (body, hashlib.sha256(body).hexdigest().encode())


def _hash_of(line: bytes) -> bytes:
    return hashlib.sha256(line[:-_UNHASHED]).hexdigest().encode()
