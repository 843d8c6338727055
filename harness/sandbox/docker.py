"""The Docker sandbox: a container for each box, from an image that builds itself on first use."""

import contextlib
import functools
import io
import os
import socket
import struct
import sys
import tarfile
import time
from typing import Any

import docker
from docker.credentials.errors import StoreError
from docker.errors import DockerException

from harness.errors import SandboxError
from harness.files import INSTALLED, locked
from harness.guest.wire import GUEST, NOBODY, REPO
from harness.records import digest
from harness.sandbox import runtime
from harness.sandbox.base import SandboxSpec
from harness.sandbox.box import Box

LABEL = "fixseal"
_FAILURES = (DockerException, StoreError, OSError)


@functools.cache
def _engine() -> docker.APIClient:
    return docker.from_env(timeout=300, max_pool_size=64).api


def problem() -> str | None:
    """Why Docker cannot be used here, and how to mend that."""
    try:
        _engine().ping()
    except _FAILURES as error:
        denied = "Permission" in str(error)
        mend = "Add your user to the `docker` group" if denied else "Install and start it, or set DOCKER_HOST"
        return f"No Docker engine answers at {os.environ.get('DOCKER_HOST') or 'its default socket'}. {mend}."
    return None


class Docker:
    def __init__(self, spec: SandboxSpec) -> None:
        self._spec = spec
        self._open: set[_Container] = set()
        try:
            with locked(runtime.guest(None).with_name(".image-lock")):
                self.image = _image(spec)
                self._etc = self.image.replace(":", "-")
                if not _engine().volumes({"name": self._etc})["Volumes"]:
                    _remove(self._create())  # the first container fills the volume, and none may race it
            _remove_unstarted()
        except _FAILURES as error:
            raise SandboxError(problem() or f"Docker: {error}") from None

    def open(self) -> Box:
        try:
            container = _Container(self._create(), self._open)
        except _FAILURES as error:
            raise SandboxError(f"The sandbox did not start: {problem() or error}") from None
        return Box(container, container.fault)

    def close(self) -> None:
        for container in list(self._open):
            container.close()

    def _create(self) -> str:
        limits = self._spec.limits
        disk = f"exec,size={limits.disk},nr_inodes={limits.inodes},uid={NOBODY},gid={NOBODY}"
        # The guest ends a command at `limits.memory`. The cgroup also counts files, and stands behind it.
        memory = limits.memory + 4 * limits.disk
        settings = _engine().create_host_config(
            network_mode="none",
            read_only=True,
            binds=[f"{self._etc}:{GUEST}/whole-etc:ro", f"{self._etc}:/etc:ro,nocopy"],
            cap_drop=["ALL"],
            security_opt=["no-new-privileges"],
            tmpfs=dict.fromkeys((REPO, "/tmp", "/dev/shm"), disk),
            mem_limit=memory,
            memswap_limit=memory,
            pids_limit=limits.processes,
            log_config={"type": "none"},  # type: ignore[arg-type]
            auto_remove=True,
        )
        created = _engine().create_container(
            self.image,
            entrypoint=self._spec.command("single"),
            environment=self._spec.environment(),
            working_dir=GUEST,
            user=f"{NOBODY}:{NOBODY}",
            hostname="localhost",
            network_disabled=True,  # even setting up the network `none` is two fifths of a container's cost
            # Stdin closes when we detach or die; the guest then exits, and the container removes itself.
            stdin_open=True,
            labels={LABEL: ""},
            host_config=settings,
            use_config_proxy=False,  # the user's proxy settings may hold a password
        )
        for warning in created.get("Warnings") or ():
            if "discarded" in warning:  # as on a rootless engine that was given no cgroup
                _remove(created["Id"])
                raise SandboxError(f"Docker cannot limit a box: {warning}", fatal=True)
        return str(created["Id"])


class _Container:
    """A running container as a channel. Docker frames what it sends, and takes plain bytes."""

    def __init__(self, name: str, registry: set["_Container"]) -> None:
        self._name, self._registry = name, registry
        self._pending, self._errors = bytearray(), b""
        streams = {"stdin": 1, "stdout": 1, "stderr": 1, "stream": 1}
        try:
            self._attached: Any = _engine().attach_socket(name, streams)
            self._socket: socket.socket = getattr(self._attached, "_sock", self._attached)
            registry.add(self)
            _engine().start(name)
        except BaseException:
            self.close()
            _remove(name)
            raise
        self.sendall, self.settimeout, self.shutdown = (
            self._socket.sendall,
            self._socket.settimeout,
            self._socket.shutdown,
        )

    def recv(self, size: int) -> bytes:
        while True:
            if len(self._pending) >= 8:
                stream, length = struct.unpack_from(">BxxxI", self._pending)
                if len(self._pending) >= 8 + length:
                    frame = bytes(self._pending[8 : 8 + length])
                    del self._pending[: 8 + length]
                    if stream == 1:
                        return frame
                    self._errors = (self._errors + frame)[-2000:]
                    continue
            if not (chunk := self._socket.recv(size)):
                raise ConnectionError(self._errors.decode(errors="replace").strip() or "the guest hung up")
            self._pending += chunk

    def fault(self) -> str | None:
        return problem()

    def close(self) -> None:
        if self in self._registry:
            self._registry.discard(self)
            self._attached._response.close()
            self._socket.close()


def _remove(name: str) -> None:
    with contextlib.suppress(*_FAILURES):
        _engine().remove_container(name, force=True)


def _remove_unstarted() -> None:
    """A process killed between `create` and `start` leaves a container that never removes itself."""
    for container in _engine().containers(all=True, filters={"label": LABEL, "status": "created"}):
        if container["Created"] < time.time() - 600:
            _remove(container["Id"])


def _roots(member: tarfile.TarInfo) -> tarfile.TarInfo:
    """A rootless engine cannot unpack a file whose owner has a high number."""
    member.uid = member.gid = 0
    return member


def _image(spec: SandboxSpec) -> str:
    base = spec.runtime.image or os.environ.get("FIXSEAL_BASE_IMAGE") or f"python:{runtime.PYTHON}-slim"
    parts = {
        "Dockerfile": INSTALLED / "images/Dockerfile",
        "runtime": runtime.environment(spec.runtime.requirements).resolve(),
        "guest": runtime.guest(spec.program),
    }
    tag = f"fixseal:{digest([base, parts['Dockerfile'].read_text(), [p.name for p in parts.values()]])[:20]}"
    if _engine().images(tag, quiet=True):
        return tag
    print(f"Building the sandbox image from {base} (once).", file=sys.stderr)
    context = io.BytesIO()
    with tarfile.open(fileobj=context, mode="w") as archive:
        for name, path in parts.items():
            archive.add(path, name, filter=_roots)
    context.seek(0)
    steps = _engine().build(
        fileobj=context,
        custom_context=True,
        tag=tag,
        buildargs={"BASE": base, "PYTHON": runtime.PYTHON},
        network_mode="none",
        use_config_proxy=False,
        forcerm=True,
        decode=True,
    )
    said = ""
    for step in steps:
        if "error" in step:
            cause = said if "non-zero code" in step["error"] else step["error"]
            raise SandboxError(f"Cannot build the sandbox image from {base}: {cause}")
        if step.get("stream", "").startswith("\x1b[91m"):  # how the builder marks a step's stderr
            said = step["stream"][5:].removesuffix("\x1b[0m").strip()
    return tag
