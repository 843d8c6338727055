"""A vault on a sealed host, over one connection of the system's OpenSSH client."""

import contextlib
import itertools
import os
import re
import shlex
import signal
import subprocess
import tempfile
import threading
import time
from concurrent.futures import Future
from typing import Any, cast
from urllib.parse import unquote, urlsplit

from pydantic_core import from_json

from harness import errors
from harness.errors import InputError, VaultError
from harness.records import parse
from sealer.vault.protocol import PROTOCOL, A, Request
from sealer.vault.worker import greeting

_RECONNECT_AFTER = (0, 0.2, 1, 3, 6)
_GREETING_SECONDS = 120
_ANSWER_SECONDS = 6 * 3600
# ssh keeps the first value that it meets, so an option in FIXSEAL_SSH_COMMAND wins over these.
_OPTIONS = (
    "StrictHostKeyChecking=yes",
    "ConnectTimeout=20",
    "ServerAliveInterval=15",
    "ServerAliveCountMax=4",
    "ForwardAgent=no",
    "ForwardX11=no",
    "ClearAllForwardings=yes",
    "ControlPath=none",  # a shared connection may have been opened with another key, such as the owner's
    "RemoteCommand=none",
)
_MENDS = {
    "Host key verification failed": "Check the host's key, and log in once with ssh to remember it.",
    "Permission denied": (
        "Check the user's name. Sealing needs your own login to that account; "
        "for a runner's key, `sealer authorize KEY.pub` there prints the line to add."
    ),
    "Too many authentication": 'Name one key: FIXSEAL_SSH_COMMAND="ssh -i KEY -o IdentitiesOnly=yes".',
    "sealer.*(not found|No such file)": "Install fixseal there, or set FIXSEAL_REMOTE_SEALER to its path.",
}
# ssh ends with these after the line that gives the cause, or a jump host's.
_AFTERWORD = re.compile(r"Disconnected from |Connection closed by UNKNOWN|kex_exchange_id|stdio forwarding")
# pipx and uv install here, and the shell that sshd starts for a command does not read ~/.profile.
_SEALER = 'env PATH="$PATH:$HOME/.local/bin" sealer'
# A login script may print too, and need not end its line.
_MESSAGE = re.compile(rb'\{"(fixseal|id)":.*')
_KINDS = {kind.__name__: kind for kind in (errors.InputError, errors.CheckError, errors.MismatchError)}


class _Dropped(VaultError):
    """The connection ended. Another may work."""


class SshVault:
    """`ssh://USER@HOST:PORT/FOLDER`. A restricted key's forced command overrides the folder."""

    def __init__(self, address: str, owner: bool = False, sandbox: str | None = None) -> None:
        try:
            url = urlsplit(address)
            port = ["-p", str(url.port)] if url.port else []
        except ValueError as error:
            raise InputError(f"The vault's address is not ssh://USER@HOST:PORT: {error}") from None
        if url.password is not None or not url.hostname:
            raise InputError("A vault's address is ssh://USER@HOST:PORT, with a key and no password.")
        self.place, self._owner = address, owner
        folder = re.sub("^/~", "~", unquote(url.path))
        remote = ["serve", *(["--vault", folder] if folder.strip("/") else [])]
        if owner:
            remote += ["--owner", *(["--sandbox", sandbox] if sandbox else [])]
        # The owner may be asked for a passphrase. A run must never wait for one.
        options = [
            word for option in (*_OPTIONS, *["BatchMode=yes"] * (not owner)) for word in ("-o", option)
        ]
        user = ["-l", unquote(url.username)] if url.username else []
        # Not `url.hostname`, which is in lower case: ssh matches a `Host` line by the letter.
        host = re.sub(r"^.*@|:\d*$", "", url.netloc).strip("[]")
        program = os.environ.get("FIXSEAL_REMOTE_SEALER") or _SEALER
        arguments = ["-T", *options, *port, *user, "--", host, f"{program} {shlex.join(remote)}"]
        ssh = os.environ.get("FIXSEAL_SSH_COMMAND") or "ssh"
        self._command = ["sh", "-c", f'{ssh} "$@"', "ssh", *arguments]
        self._lock = threading.Lock()
        self._connection: _Connection | None = None
        self._failure: tuple[float, _Dropped] | None = None
        self._closed = threading.Event()

    def ask(self, request: Request[A]) -> A:
        body = request.model_dump_json()
        for wait in _RECONNECT_AFTER:
            if self._closed.wait(wait):
                raise VaultError(f"The connection to {self.place} was closed.")
            try:
                reply = self._connected().exchange(body)
                break
            except _Dropped as error:
                if self._connection is None or wait == _RECONNECT_AFTER[-1]:  # it never worked, or is gone
                    raise VaultError(f"Cannot reach the vault {self.place}: {error}") from None
        if "error" in reply:
            raise _KINDS.get(reply.get("kind", ""), VaultError)(f"{self.place}: {reply['error']}")
        return cast(A, parse(request.answer, reply.get("answer"), f"the answer of {self.place}"))

    def close(self) -> None:
        self._closed.set()
        if self._connection:
            self._connection.close()

    def _connected(self) -> "_Connection":
        asked = time.monotonic()
        with self._lock:
            if self._failure and self._failure[0] > asked:  # another thread tried while this one waited
                raise self._failure[1]
            if not (self._connection and self._connection.alive):
                if self._connection:
                    self._connection.close()
                try:
                    self._connection = _Connection(self._command, self._owner)
                except _Dropped as error:
                    self._failure = time.monotonic(), error
                    raise
                if self._closed.is_set():
                    self._connection.close()
            return self._connection


class _Connection:
    def __init__(self, command: list[str], owner: bool) -> None:
        self.alive = True
        self._owner = owner
        self._ids = itertools.count(1)
        self._waiting: dict[object, Future[dict[str, Any]]] = {}
        self._lock, self._writing = threading.Lock(), threading.Lock()
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=self._errors, start_new_session=not owner
        )
        greeted = self._waiting["greeting"] = Future()
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()
        try:
            theirs = self._result(greeted, _GREETING_SECONDS)
            if theirs.get("protocol") != PROTOCOL:
                host, here = (f"{s['fixseal']} (protocol {s.get('protocol')})" for s in (theirs, greeting()))
                raise InputError(
                    f"Version mismatch: the host runs fixseal {host}, and this is {here}. Use one on both."
                )
            if owner and not theirs.get("owner"):
                raise InputError(
                    "ssh logged in with a runner's key, and sealing needs the owner's own login. "
                    'Name its key: FIXSEAL_SSH_COMMAND="ssh -i KEY -o IdentitiesOnly=yes".'
                )
        except BaseException:
            self.close()
            raise

    def exchange(self, body: str) -> dict[str, Any]:
        assert self._process.stdin
        with self._lock:
            if not self.alive:
                raise _Dropped("the connection dropped")
            id = next(self._ids)
            reply = self._waiting[id] = Future()
        with self._writing, contextlib.suppress(OSError, ValueError):  # the reader will find it closed
            self._process.stdin.write(f'{{"id":{id},"request":{body}}}\n'.encode())
            self._process.stdin.flush()
        return self._result(reply, _ANSWER_SECONDS)

    def close(self) -> None:
        assert self._process.stdin
        if self._process.returncode is None:
            with contextlib.suppress(ProcessLookupError):  # sh may still stand between this and ssh
                (os.kill if self._owner else os.killpg)(self._process.pid, signal.SIGTERM)
        with contextlib.suppress(OSError):
            self._process.stdin.close()
        self._reader.join(5)

    def _result(self, reply: Future[dict[str, Any]], seconds: float) -> dict[str, Any]:
        try:
            return reply.result(seconds)
        except TimeoutError:
            self.close()
            raise _Dropped(f"no answer in {seconds} s") from None

    def _read(self) -> None:
        assert self._process.stdout
        with self._process.stdout, self._errors:
            for line in self._process.stdout:
                if found := _MESSAGE.search(line):
                    with contextlib.suppress(ValueError, TypeError, KeyError):
                        message = from_json(found[0])
                        with self._lock:
                            reply = self._waiting.pop(message["id"] if found[1] == b"id" else "greeting")
                        reply.set_result(message)
            self._process.wait()
            self._errors.seek(max(self._errors.seek(0, os.SEEK_END) - 1000, 0))
            said = self._errors.read().decode(errors="replace").strip()
        lines = said.splitlines() or ["the connection dropped"]
        cause = ([line for line in lines if not _AFTERWORD.match(line)] or lines)[-1].removeprefix("error: ")
        mend = next((f" {mend}" for sign, mend in _MENDS.items() if re.search(sign, cause)), "")
        with self._lock:
            self.alive = False
            for reply in self._waiting.values():
                reply.set_exception(_Dropped(f"{cause.rstrip('.')}.{mend}"))
