"""Where a report goes: a file that is whole or as it was, and never one of a run's records."""

import sys
import uuid
from collections.abc import Iterable, Sequence
from pathlib import Path

from harness.errors import InputError

STDOUT = Path("-")
_RECORDS = ("run.json", "tasks", "cells", "corrections", "notes", "summaries", "blobs")


def check(files: Sequence[Path], folders: Sequence[Path] = ()) -> None:
    """Refuse places that cannot be written, before any work is done."""
    if len({path.resolve() for path in files}) < len(files):
        raise InputError("Two formats would go to the same place. Give each its own file.")
    for path in files:
        if path.is_dir():
            raise InputError(f"{path} is a folder. Name the file to write.")
    for path in folders:
        if path == STDOUT or path.is_file():
            raise InputError(f"{path} is not a folder, and this format takes several files. Name a folder.")
    for path in (*files, *folders):
        real = path.resolve()
        if any(at.name in _RECORDS and (at.parent / "run.json").exists() for at in (real, *real.parents)):
            raise InputError(f"{path} is among the records of a run. Name another place.")


def write(path: Path, pieces: Iterable[str]) -> None:
    """The pieces are written as they come, so a report need not fit in memory."""
    if path == STDOUT:
        sys.stdout.writelines(pieces)
        return
    check([path])
    if path.exists() and not path.is_file():  # a pipe or a device must not be replaced
        with path.open("w", encoding="utf-8", newline="") as file:
            file.writelines(pieces)
        return
    real = path.resolve()
    real.parent.mkdir(parents=True, exist_ok=True)
    partial = real.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        with partial.open("w", encoding="utf-8", newline="") as file:
            file.writelines(pieces)
        partial.replace(real)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        partial.unlink(missing_ok=True)
