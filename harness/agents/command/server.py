"""The tool over HTTP, on loopback, at a secret address that lasts for one attempt."""

import hmac
import json
import secrets
import socketserver
import threading
from collections.abc import Iterator
from contextlib import suppress
from http.server import BaseHTTPRequestHandler
from typing import Any

from pydantic_core import from_json

from harness.agents.command.presets import NO_MCP
from harness.agents.command.scrub import Scrubber
from harness.clock import Cancelled
from harness.errors import InfrastructureError
from harness.tool import NAME, SCHEMA, Result, Tool

MAX_REQUEST_BYTES = 4 << 20

_MAX_CONNECTIONS = 64
_PARSE_ERROR = -32700


class ToolServer(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 1024

    def __init__(self, tool: Tool, values: dict[str, str]) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.tool = tool
        self.token = secrets.token_hex(24)
        self.address = f"http://127.0.0.1:{self.server_address[1]}/{self.token}"
        self.scrubber = Scrubber(values | {"REPO_SECRET": self.address, "REPO_TOKEN": self.token})
        self._credentials = self.scrubber.credentials()
        self._turn = threading.Lock()
        self._room = threading.Semaphore(_MAX_CONNECTIONS)
        self._over = False
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def call(self, arguments: object, problem: str | None = None) -> Result:
        with self._turn, suppress(Cancelled, InfrastructureError):  # the attempt's own thread sees both
            if not self._over:
                problem = problem and self._credentials.text(problem)
                return self.tool.call(self._credentials.json(arguments), problem=problem)
        return Result(False, "Refused: the work is over.")

    def close(self) -> None:
        """Wait for the call that is under way. Those that queue behind it are dropped."""
        self._over = True
        self.shutdown()
        with self._turn:
            self.server_close()

    def verify_request(self, request: Any, client_address: Any) -> bool:
        """Further connections wait in the kernel's queue, where they cost no thread and no memory."""
        while not self._over:
            if self._room.acquire(timeout=0.1):
                return True
        return False

    def finish_request(self, request: Any, client_address: Any) -> None:
        try:
            with suppress(OSError):  # the program hung up
                super().finish_request(request, client_address)
        finally:
            self._room.release()


class _Handler(BaseHTTPRequestHandler):
    server: ToolServer
    protocol_version = "HTTP/1.1"
    timeout = 60
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        route = self._route()
        if route == "tool":
            about = {"name": NAME, "description": self.server.tool.description, "parameters": SCHEMA}
            self._answer(200, json.dumps(about).encode())
        else:
            self._answer(405 if route == "mcp" else 404)

    def do_DELETE(self) -> None:
        """How an MCP client ends a session. There is none."""
        self._answer(405 if self._route() == "mcp" else 404)

    def do_POST(self) -> None:
        if (route := self._route()) not in ("tool", "mcp"):
            return self._answer(404)
        body, arguments, problem = b"", None, None
        try:
            body = self._body()
            # Through pydantic's parser too, which bounds the nesting.
            arguments = from_json(json.dumps(json.loads(body), ensure_ascii=False).encode(errors="replace"))
        except OverflowError:
            problem = f"a request holds at most {MAX_REQUEST_BYTES >> 20} MB"
        except (ValueError, RecursionError):
            problem = "the request is not valid JSON"
            arguments = self.server.scrubber.tail(body.decode(errors="replace"), 2000)
        if route == "mcp" and not problem:
            return self._answer(*self._mcp(body, arguments))
        result = self.server.call(arguments, problem)
        if route == "tool":
            return self._answer(200, json.dumps(result._asdict()).encode())
        error = {"code": _PARSE_ERROR, "message": result.output}
        return self._answer(400, json.dumps({"jsonrpc": "2.0", "id": None, "error": error}).encode())

    def _mcp(self, body: bytes, message: object) -> tuple[int, bytes]:
        tool = self.server.tool
        try:
            with tool.clock.paused():  # the first import takes most of a second
                from harness.agents.command.over_mcp import exchange
        except ImportError:
            tool.failure = InfrastructureError(NO_MCP, fatal=True)
            return 501, b""
        return exchange(self.server, self.headers.items(), body, message)

    def _route(self) -> str | None:
        token, _, route = self.path.strip("/").partition("/")
        return route if hmac.compare_digest(token.encode(), self.server.token.encode()) else None

    def _body(self) -> bytes:
        """A body that is too large is read all the same, or the client would never hear the answer."""
        body = bytearray()
        for size in self._sizes():
            while size > 0 and (piece := self.rfile.read(min(size, 1 << 16))):
                size -= len(piece)
                body += piece if len(body) <= MAX_REQUEST_BYTES else b""
        if len(body) > MAX_REQUEST_BYTES:
            raise OverflowError
        return bytes(body)

    def _sizes(self) -> Iterator[int]:
        if "chunked" not in self.headers.get("Transfer-Encoding", "").lower():
            yield int(self.headers.get("Content-Length", 0))
            return
        while size := int(self.rfile.readline(100).partition(b";")[0], 16):
            yield size
            self.rfile.readline(2)
        self.rfile.readline(2)

    def _answer(self, status: int, body: bytes = b"") -> None:
        self.send_response(status)
        if status == 405:
            self.send_header("Allow", "POST")
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Connection", "close")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        """The request line holds the secret."""
