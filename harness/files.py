"""Files on the host: text that people wrote, atomic writes, locks and fixseal's home."""

import fcntl
import io
import os
import shutil
import tempfile
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

from harness.errors import InputError

MAX_TEXT_BYTES = 8 << 20

INSTALLED = Path(__file__).resolve().parent.parent
"""The checkout or site-packages folder that holds the packages, `tasksets/` and `images/`."""


def home() -> Path:
    """The folder of the default vault and the caches."""
    data = Path(os.environ.get("XDG_DATA_HOME") or "~/.local/share")
    return Path(os.environ.get("FIXSEAL_HOME") or data / "fixseal").expanduser().resolve()


def read_text(path: Path, limit: int = MAX_TEXT_BYTES) -> str:
    """UTF-8 text with any byte-order mark dropped and every line end as `\\n`."""
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)  # a pipe has no size to ask for
        if len(data) > limit:
            raise InputError(f"{path}: larger than the limit of {limit >> 20} MB")
        return io.TextIOWrapper(io.BytesIO(data), "utf-8-sig").read()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}: line {line} is not UTF-8 text. Save the file as UTF-8.") from None


def now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def holds_something(folder: Path) -> bool:
    """Whether a folder exists and has anything in it but a lock or a half-written file of ours."""
    return folder.exists() and any(
        not entry.name.endswith((".partial", ".lock")) for entry in folder.iterdir()
    )


def write_atomic(path: Path, data: bytes | str) -> None:
    """After a crash or on a full disk, `path` is either whole or as it was."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        with partial.open("wb") as file:
            file.write(data.encode() if isinstance(data, str) else data)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except BaseException:
        partial.unlink(missing_ok=True)
        raise


@contextmanager
def locked(path: Path, wait: bool = True) -> Iterator[None]:
    """Exclude other threads and processes. Without `wait`, a held lock raises BlockingIOError."""
    with path.open("ab") as file:
        fcntl.flock(file, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
        yield


def cached_folder(name: str, fill: Callable[[Path], None]) -> Path:
    """A folder in the cache that `fill` makes once, however many processes ask for it."""
    folder = home() / "cache" / name
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with locked(folder.parent / ".lock"):
            if not folder.exists():
                partial = Path(tempfile.mkdtemp(prefix=".", dir=folder.parent))
                try:
                    fill(partial)
                    partial.rename(folder)
                finally:
                    shutil.rmtree(partial, ignore_errors=True)
    return folder.resolve()
