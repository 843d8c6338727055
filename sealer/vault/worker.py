"""`sealer serve`: answer requests on stdin and stdout, a line of JSON each. Every one is bad input."""

import contextlib
import gc
import importlib.metadata
import json
import os
import re
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from typing import IO, Any, get_args

from pydantic_core import from_json

from harness.errors import FixsealError, InputError
from harness.guest.folder import MAX_FILES
from harness.records import more_parts, parse
from sealer.vault.local import LocalVault
from sealer.vault.protocol import PROTOCOL, Request, RunnerRequest
from sealer.vault.seal import Seal

# Any tree fits, or an agent could earn a void: its bytes in base64, and names that JSON escapes sixfold.
MAX_MESSAGE_BYTES = 224 << 20
MAX_MESSAGE_PARTS = 10 * MAX_FILES
IN_FLIGHT = 32

_SMALL_BYTES = 1 << 20
"""Larger messages are read and answered one at a time."""
_OWNER_FACTOR = 10  # the owner sends whole task sets
_ID = re.compile(rb'\{"id": ?(\d{1,18}),')


def greeting(owner: bool = False) -> dict[str, object]:
    return {"fixseal": importlib.metadata.version("fixseal"), "protocol": PROTOCOL, "owner": owner}


def serve(vault: LocalVault, owner: bool = False) -> None:
    """sshd hands stdout and stderr to the runner, and a stray warning may quote a hidden test.

    So from here on both lead to the vault's log, and only replies reach the runner.
    """
    replies = open(os.dup(1), "wb")  # noqa: SIM115
    with vault.store.log.open("ab") as log:
        os.dup2(log.fileno(), 1)
        os.dup2(log.fileno(), 2)
    with contextlib.suppress(BrokenPipeError), replies:
        Worker(vault, replies, owner).serve(sys.stdin.buffer)


class Worker:
    """A message is `{"id": N, "request": {"ask": ...}}`. Its reply has the id, and `answer` or `error`."""

    def __init__(self, vault: LocalVault, replies: IO[bytes], owner: bool = False) -> None:
        self._vault, self._replies, self._owner = vault, replies, owner
        factor = _OWNER_FACTOR if owner else 1
        self._max_bytes, self._max_parts = factor * MAX_MESSAGE_BYTES, factor * MAX_MESSAGE_PARTS
        allowed = (*get_args(RunnerRequest), *([Seal] if owner else []))
        self._allowed = {kind.model_fields["ask"].default: kind for kind in allowed}
        self._writing = threading.Lock()

    def serve(self, requests: IO[bytes]) -> None:
        """Until the input ends. What was asked by then is still done, and recorded."""
        self._send(json.dumps(greeting(self._owner)))
        small, large = threading.Semaphore(IN_FLIGHT), threading.Semaphore()
        with ThreadPoolExecutor(IN_FLIGHT + 1) as pool:
            while line := bytearray(requests.readline(_SMALL_BYTES)):
                room = small if line.endswith(b"\n") else large
                room.acquire()
                while not line.endswith(b"\n") and len(line) <= self._max_bytes:
                    if not (more := requests.readline(_SMALL_BYTES)):
                        break
                    line += more
                unread = not line.endswith(b"\n")
                pool.submit(self._handle, line, room)
                while unread and (more := requests.readline(_SMALL_BYTES)):
                    unread = not more.endswith(b"\n")

    def _handle(self, line: bytearray, room: threading.Semaphore) -> None:
        # Even a message that cannot be parsed is refused under its id, so that no other is in doubt.
        id = int(found[1]) if (found := _ID.match(line[:30])) else None
        large = len(line) > _SMALL_BYTES
        try:
            message = self._decode(line)
            id = message["id"]
            answer = self._vault.ask(self._request(message.pop("request", None)))
            self._send(f'{{"id":{id},"answer":{answer.model_dump_json()}}}')
        except FixsealError as error:
            self._refuse(id, error)
        except Exception:
            self._refuse(id, self._vault.store.withhold("The worker failed"))
        finally:
            if large:  # a validation error holds its input in a cycle
                gc.collect()
            room.release()

    def _decode(self, line: bytearray) -> dict[str, Any]:
        """Empties `line`, whose memory the grading does not need."""
        try:
            if len(line) > self._max_bytes:
                raise InputError(f"The message is larger than the limit of {self._max_bytes >> 20} MB.")
            if more_parts(line, self._max_parts):
                raise InputError(f"The message has more than the limit of {self._max_parts:,} parts.")
            message = from_json(line)
        except ValueError as error:
            raise InputError(f"The message is not JSON: {error}") from None
        finally:
            line.clear()
        if not isinstance(message, dict) or type(message.get("id")) is not int or abs(message["id"]) >> 63:
            raise InputError("A message is an object with a whole number as its `id`.")
        return message

    def _request(self, body: object) -> Request[Any]:
        ask = body.get("ask") if isinstance(body, dict) else None
        if not (isinstance(body, dict) and isinstance(ask, str) and ask in self._allowed):
            mend = " Sealing needs the owner's own login." if ask == "seal" else ""
            raise InputError(f"This key may ask only for: {', '.join(self._allowed)}.{mend}")
        # An unknown key is compared with the known ones, at many times its own size in memory.
        fields = {key[:100]: value for key, value in body.items()}
        request: Request[Any] = parse(self._allowed[ask], fields, f"the request `{ask}`")
        return request

    def _refuse(self, id: int | None, error: FixsealError) -> None:
        self._send(json.dumps({"id": id, "error": str(error)[:4000], "kind": type(error).__name__}))

    def _send(self, line: str) -> None:
        with self._writing, contextlib.suppress(BrokenPipeError):  # the runner will ask again
            self._replies.write(line.encode() + b"\n")
            self._replies.flush()
