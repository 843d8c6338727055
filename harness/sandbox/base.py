"""The Sandbox seam, and what both sandboxes have in common."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, Protocol

from pydantic import AfterValidator

from harness.guest.wire import GUEST, RUNTIME
from harness.records import AnyCase, Record
from harness.sandbox.mounts import in_sight
from harness.sandbox.runtime import Runtime

if TYPE_CHECKING:
    from harness.sandbox.box import Box

Kind = Annotated[Literal["bubblewrap", "docker"], AnyCase]


class Limits(Record):
    """For one box. `disk` and `inodes` apply to each of /repo, /tmp and /dev/shm."""

    memory: int = 2 << 30
    processes: int = 256
    disk: int = 512 << 20
    inodes: int = 200_000


class SandboxSpec(Record):
    kind: Kind
    runtime: Runtime = Runtime()
    limits: Limits = Limits()
    program: Path | None = None
    """A package whose `main(argument, report)` a box's `call` runs. It may import pytest."""
    hash_seed: int = 0
    private: Annotated[tuple[Path, ...], AfterValidator(in_sight)] = ()
    """Folders to keep out of sight even if they lie inside a system folder. Only those that do are kept,
    so that runs share a warm parent."""

    def command(self, role: Literal["single", "parent"]) -> list[str]:
        return [f"{RUNTIME}/bin/python", "-m", "_guest", role, json.dumps(self.limits.model_dump())]

    def environment(self) -> dict[str, str]:
        return {
            "PATH": f"{GUEST}/bin:{RUNTIME}/bin:/usr/local/bin:/usr/bin:/bin",
            "HOME": "/tmp",
            "USER": "nobody",
            "LANG": "C.UTF-8",
            "TZ": "UTC",
            "PYTHONHASHSEED": str(self.hash_seed),
            "PYTHONDONTWRITEBYTECODE": "1",
        }


class Sandbox(Protocol):
    """Makes boxes that have no network, no privileges, and nothing of the host or of each other."""

    def open(self) -> "Box":
        """A new, empty box. Raises SandboxError if none can be started."""

    def close(self) -> None:
        """End every box, and whatever serves them."""
