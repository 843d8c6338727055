"""The ledger: a line of JSON for every seal, preregistration, run and grading, chained by hash."""

import json
import os
import re
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

from harness.errors import MismatchError
from harness.files import locked, now
from harness.records import digest
from sealer.vault.protocol import Stamp

Entry = dict[str, Any]
Kind = Literal["seal", "prereg", "run", "grading"]

_START = "0" * 64
# Nearly every line is a grading. They are counted from their first bytes, and parsed only on demand.
_GRADING = re.compile(rb'\{"kind":"grading","task":"([0-9a-f]{64})"')


def stamp(entry: Entry) -> Stamp:
    return Stamp(entry=entry["entry"], time=entry["time"], hash=entry["hash"])


def summary(entry: Entry) -> str:
    match entry["kind"]:
        case "seal":
            return "{name}@{version} {digest:.12} ({reason})".format(**entry["set"])
        case "prereg":
            return "{id} {plan:.12}".format(**entry)
        case "run":
            return "{run} on {set}".format(**entry) + (f", plan {entry['lock']:.12}" if entry["lock"] else "")
        case _:
            return "{run} {cell} {purpose}: {verdict[status]} ({verdict[reason]}) {reason}".format(**entry)


class Ledger:
    """Threads and processes may share the file. Use the rest of this class inside `current()`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.entries: dict[str, list[Entry]] = {"seal": [], "prereg": [], "run": []}
        self.gradings_by_task: Counter[str] = Counter()
        self._cells: dict[str, dict[str, list[int]]] = {}
        """For each run that was asked about, where each cell's gradings start in the file."""
        self._size, self._count, self._last = 0, 0, b""
        self._lock = threading.Lock()

    @contextmanager
    def current(self) -> Iterator[None]:
        """Hold the ledger, having caught up with what others wrote."""
        with self._lock, locked(self.path):
            if (size := self.path.stat().st_size) < self._size:
                raise MismatchError(f"{self.path} has lost entries")
            if size > self._size:
                for _, line in self._lines(self._size):
                    self._index(line)
            yield

    def append(self, kind: Kind, **facts: object) -> Entry:
        previous = self._parse(self._last)["hash"] if self._last else _START
        entry: Entry = {"kind": kind, **facts, "entry": self._count + 1, "time": now(), "previous": previous}
        entry["hash"] = digest(entry)
        line = json.dumps(entry, separators=(",", ":")).encode() + b"\n"
        with self.path.open("ab") as file:
            file.truncate(self._size)  # a crash or a full disk may have left half a line
            file.write(line)
            file.flush()
            os.fsync(file.fileno())
        self._index(line)
        return entry

    def gradings(self, run: str, cell: str | None = None) -> list[Entry]:
        if run not in self._cells:
            self._cells[run] = {}
            mark = json.dumps(run).encode()
            for offset, line in self._lines(0):
                if mark in line and _GRADING.match(line):
                    self._locate(offset, self._parse(line))
        cells = self._cells[run]
        offsets = (
            cells.get(cell, []) if cell else sorted(offset for found in cells.values() for offset in found)
        )
        return [self._parse(next(self._lines(offset))[1]) for offset in offsets]

    def checked(self) -> Iterator[Entry]:
        """Every entry in order. Raises MismatchError at the first that breaks the chain."""
        previous = _START
        self.path.touch()
        for number, (_, line) in enumerate(self._lines(0), 1):
            entry = self._parse(line, f"line {number}")
            body = {key: value for key, value in entry.items() if key != "hash"}
            if (entry.get("entry"), entry.get("previous"), entry["hash"]) != (number, previous, digest(body)):
                raise MismatchError(f"{self.path}: the chain breaks at line {number}. The ledger was edited.")
            previous = entry["hash"]
            yield entry

    def _lines(self, offset: int) -> Iterator[tuple[int, bytes]]:
        with self.path.open("rb") as file:
            file.seek(offset)
            for line in file:
                if line.endswith(b"\n"):
                    yield offset, line
                    offset += len(line)

    def _index(self, line: bytes) -> None:
        if grading := _GRADING.match(line):
            self.gradings_by_task[grading[1].decode()] += 1
            if self._cells:
                self._locate(self._size, self._parse(line))
        else:
            entry = self._parse(line)
            self.entries.setdefault(entry["kind"], []).append(entry)
        self._size, self._count, self._last = self._size + len(line), self._count + 1, line

    def _locate(self, offset: int, entry: Entry) -> None:
        if entry["run"] in self._cells:
            self._cells[entry["run"]].setdefault(entry["cell"], []).append(offset)

    def _parse(self, line: bytes, which: str = "a line") -> Entry:
        try:
            entry: Entry = json.loads(line)
            entry["kind"], entry["hash"]
        except (ValueError, LookupError, TypeError):
            raise MismatchError(f"{self.path}: {which} is damaged") from None
        return entry
