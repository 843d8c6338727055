"""`sealer serve`: answer requests on stdin and stdout, a line of JSON each. Every one is bad input."""

import importlib.metadata
import json
import re
import shlex
import threading
import traceback
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import IO, Any, get_args

from pydantic_core import from_json

from harness.errors import FixsealError, InputError, VaultError
from harness.files import now, read_text
from harness.guest.folder import MAX_FILES
from harness.records import parse
from harness.sandbox import choose
from sealer.vault.local import LocalVault
from sealer.vault.protocol import PROTOCOL, Request, RunnerRequest
from sealer.vault.seal import Seal

MAX_MESSAGE_BYTES = 96 << 20
"""The largest tree, in base64, with room to spare."""
MAX_MESSAGE_VALUES = 5 * MAX_FILES
IN_FLIGHT = 32

_OWNER_FACTOR = 20  # the owner sends whole task sets


def greeting() -> dict[str, object]:
    return {"fixseal": importlib.metadata.version("fixseal"), "protocol": PROTOCOL}


def authorized_line(key: Path, sealer: Path, vault: str, sandbox: str | None) -> str:
    text = read_text(key).strip()
    if not re.fullmatch(r"(ssh|ecdsa|sk)-[\w@.-]+ AAAA[\w+/=]+( .*)?", text):
        raise InputError(f"{key} is not one OpenSSH public key. Give the file that ends in .pub.")
    command = [str(sealer), "serve", "--vault", vault, *(["--sandbox", choose(sandbox)] if sandbox else [])]
    quoted = shlex.join(command).replace('"', '\\"')
    return f'restrict,command="{quoted}" {text}'


class Worker:
    """A message is `{"id": N, "request": {"ask": ...}}`. Its reply has the id, and `answer` or `error`."""

    def __init__(self, vault: LocalVault, replies: IO[bytes], owner: bool = False) -> None:
        self._vault, self._replies = vault, replies
        self._factor = _OWNER_FACTOR if owner else 1
        allowed = (*get_args(RunnerRequest), *([Seal] if owner else []))
        self._allowed = {kind.model_fields["ask"].default: kind for kind in allowed}
        self._writing = threading.Lock()
        self._room = threading.Semaphore(IN_FLIGHT)

    def serve(self, requests: IO[bytes]) -> None:
        self._send(json.dumps(greeting()))
        with ThreadPoolExecutor(IN_FLIGHT) as pool:
            for line in self._lines(requests):
                self._room.acquire()
                pool.submit(self._handle, line).add_done_callback(lambda _: self._room.release())

    def _lines(self, requests: IO[bytes]) -> Iterator[bytes]:
        limit = MAX_MESSAGE_BYTES * self._factor
        while line := requests.readline(limit):
            if len(line) < limit or line.endswith(b"\n"):
                yield line
                continue
            self._refuse(None, InputError(f"The message is larger than the limit of {limit >> 20} MB."))
            while line and not line.endswith(b"\n"):
                line = requests.readline(1 << 20)

    def _handle(self, line: bytes) -> None:
        id = None
        try:
            message = self._decode(line)
            id = message["id"]
            answer = self._vault.ask(self._request(message.get("request")))
            self._send(f'{{"id":{id},"answer":{answer.model_dump_json()}}}')
        except FixsealError as error:
            self._refuse(id, error)
        except Exception:  # a traceback may quote what is hidden, so it stays on the host
            log = self._vault.store.folder / "worker.log"
            self._refuse(id, VaultError(f"The worker failed. The host's owner can read why in {log}."))
            with log.open("a") as file:
                file.write(f"{now()} {traceback.format_exc()}")

    def _decode(self, line: bytes) -> dict[str, Any]:
        if line.count(b",") > (limit := MAX_MESSAGE_VALUES * self._factor):
            raise InputError(f"The message holds more than the limit of {limit:,} values.")
        try:
            message = from_json(line)
        except ValueError as error:
            raise InputError(f"The message is not JSON: {error}") from None
        if not isinstance(message, dict) or type(message.get("id")) is not int or abs(message["id"]) >> 63:
            raise InputError("A message is an object with a whole number as its `id`.")
        return message

    def _request(self, body: object) -> Request[Any]:
        ask = body.get("ask") if isinstance(body, dict) else None
        if not isinstance(ask, str) or ask not in self._allowed:
            mend = " Sealing needs the owner's own login." if ask == "seal" else ""
            raise InputError(f"This key may ask only for: {', '.join(self._allowed)}.{mend}")
        request: Request[Any] = parse(self._allowed[ask], body, f"the request `{ask}`")
        return request

    def _refuse(self, id: int | None, error: FixsealError) -> None:
        self._send(json.dumps({"id": id, "error": str(error)[:4000], "kind": type(error).__name__}))

    def _send(self, line: str) -> None:
        with self._writing:
            self._replies.write(line.encode() + b"\n")
            self._replies.flush()
