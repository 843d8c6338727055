"""Choose a sandbox, and share one for each specification within a process."""

import atexit
import threading

from harness.errors import InputError, SandboxError
from harness.records import suggest
from harness.sandbox.base import Kind, Limits, Sandbox, SandboxSpec
from harness.sandbox.box import Box, Outcome
from harness.sandbox.runtime import Runtime

__all__ = ["Box", "Kind", "Limits", "Outcome", "Runtime", "Sandbox", "SandboxSpec", "choose", "sandbox"]

_lock = threading.Lock()
_shared: dict[SandboxSpec, Sandbox] = {}


def sandbox(spec: SandboxSpec) -> Sandbox:
    with _lock:
        if spec not in _shared:
            if spec.kind == "docker":
                from harness.sandbox.docker import Docker

                _shared[spec] = Docker(spec)
            else:
                from harness.sandbox.bubblewrap import Bubblewrap

                _shared[spec] = Bubblewrap(spec)
            atexit.register(_shared[spec].close)
        return _shared[spec]


def choose(asked: str | None = None, image: str | None = None) -> Kind:
    """The sandbox that was asked for; else bubblewrap where it works, and Docker where it does not."""
    from harness.sandbox import bubblewrap

    asked = asked and asked.lower()
    if asked not in (None, "bubblewrap", "docker"):
        raise InputError(f"There is no sandbox `{asked}`. {suggest(str(asked), ['bubblewrap', 'docker'])}")
    if image and asked == "bubblewrap":
        raise SandboxError(f"The task set needs the image {image}, which only Docker can run.")
    first = None if asked == "docker" or image else bubblewrap.problem()
    if not (first or asked == "docker" or image):
        return "bubblewrap"
    if asked == "bubblewrap":
        raise SandboxError(str(first))
    from harness.sandbox import docker

    if second := docker.problem():
        raise SandboxError(f"No sandbox works here.\n{first}\n{second}" if first else second)
    return "docker"
