"""File contents stored once, by hash. Records in run folders and vaults refer to them."""

import hashlib
import re
from functools import lru_cache
from pathlib import Path

from harness.errors import MismatchError
from harness.files import write_atomic
from harness.tree import File


class Blobs:
    """Pass it as pydantic's `context` to store or load a record's trees as manifests."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.get = lru_cache(maxsize=4096)(self._read)

    def put(self, file: File) -> str:
        path = self.folder / file.sha
        if not path.exists():
            write_atomic(path, file.data)
        return file.sha

    def _read(self, sha: str) -> bytes:
        if not re.fullmatch(r"[0-9a-f]{64}", sha):
            raise ValueError("not a SHA-256")
        try:
            data = (self.folder / sha).read_bytes()
        except FileNotFoundError:
            raise MismatchError(f"{self.folder / sha} is missing") from None
        if hashlib.sha256(data).hexdigest() != sha:
            raise MismatchError(f"{self.folder / sha} does not match its hash: it was edited or damaged")
        return data
