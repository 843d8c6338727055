"""A run's result, kept until its records or the code are touched. `verify` never reads it."""

import os
import stat
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from harness.files import INSTALLED, home, write_atomic
from harness.records import digest
from runner.results.result import Result
from runner.results.summarize import summarize
from runner.store import RunFolder

_READ = ("run.json", "tasks", "cells", "corrections", "notes", "blobs")
"""What a result is computed from. A summary or an export beside them changes nothing."""


def read(run: str | Path = "latest") -> Result:
    """The result of a run: its folder, its name under runs/, or `latest`."""
    return remembered(RunFolder.open(run))


def remembered(folder: RunFolder) -> Result:
    """What `summarize` gives. A hit reads no record, and does not import statsmodels."""
    cached = home() / "cache/results" / digest(str(folder.path.resolve()))
    stamps = sorted(stamp for name in _READ for stamp in _stamps(os.path.join(folder.path, name)))
    code = sorted(stamp for file in (INSTALLED / "runner").rglob("*.py") for stamp in _stamps(str(file)))
    state = digest([code, stamps])
    with suppress(OSError, ValueError):
        known, _, data = cached.read_text(encoding="utf-8").partition("\n")
        if known == state:
            return Result.model_validate_json(data).model_copy(update={"folder": folder.path})
    result = summarize(folder)
    if not (folder.run.registration and folder.run.registration.earlier):  # those read other runs too
        with suppress(OSError, ValueError):  # a full disk, or a folder whose name is not UTF-8
            write_atomic(cached, f"{state}\n{result.model_dump_json()}")
    return result


def _stamps(path: str) -> Iterator[tuple[int, int, int]]:
    """Any write moves a file's ctime, and no program can set it back."""
    with suppress(OSError):  # what cannot be read has no stamp, and `summarize` says why
        info = os.stat(path)
        if not stat.S_ISDIR(info.st_mode):
            yield info.st_ino, info.st_size, info.st_ctime_ns
            return
        for name in os.listdir(path):
            yield from _stamps(f"{path}/{name}")
