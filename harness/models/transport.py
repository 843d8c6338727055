"""One POST, on a shared connection, under a total deadline that a stopped run cuts short."""

import atexit
import ipaddress
import socket
import ssl
import threading
import time
import urllib.request
from collections import defaultdict, deque
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from functools import cache
from typing import Any, NamedTuple

import httpx

from harness.clock import Clock
from harness.models.base import OutOfTime
from harness.models.failures import Failure

MIN_PATIENCE = 20.0
"""A server gets twice the time budget, and at least this many seconds, to begin its answer."""
MAX_BODY_BYTES = 32 * 2**20
_LAST_BYTES_SECONDS = 1.0  # a late answer may still arrive whole, and then its cost is known
_IDLE_SECONDS = 50.0
_TIMEOUTS = {"connect": 10.0}
# A router drops a connection that is silent for minutes, as this one is while a model thinks.
_KEEPALIVE = [(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)] + [
    (socket.IPPROTO_TCP, getattr(socket, name), 60)
    for name in ("TCP_KEEPIDLE", "TCP_KEEPALIVE", "TCP_KEEPINTVL")
    if hasattr(socket, name)
]


class Answer(NamedTuple):
    status: int
    headers: Mapping[str, str]
    body: bytes
    worked: float
    """The request's seconds, less those in the provider's queue."""
    since_last: float
    """The seconds since this server last finished a reply for this process."""


class _Line:
    """One connection, which one request uses at a time.

    httpx's own pool scans all its connections for each request, so each line is a pool of one.
    """

    def __init__(self, url: httpx.URL) -> None:
        try:
            with _lock:
                context = _tls(url.scheme == "https")
            limits = httpx.Limits(keepalive_expiry=_IDLE_SECONDS)
            self.transport = httpx.HTTPTransport(
                verify=context, proxy=_proxy(url), limits=limits, socket_options=_KEEPALIVE
            )
        except (OSError, ValueError, ImportError, httpx.InvalidURL) as error:
            cause = f"HTTPS_PROXY, HTTP_PROXY or SSL_CERT_FILE is unusable ({type(error).__name__})"
            raise Failure("setup", cause) from None
        self.deadline = 0.0
        """When the request is cut off; for an idle line, when it is closed."""
        self._socket: socket.socket | None = None

    def trace(self, event: str, info: dict[str, Any]) -> None:
        if event.endswith(("connect_tcp.complete", "start_tls.complete")):
            self._socket = info["return_value"].get_extra_info("socket")

    def cut(self) -> None:
        """Wake the thread that waits on this line, and tell the server to stop generating."""
        if self._socket:
            with suppress(OSError):
                # Not SSLSocket's own method, which would pull the TLS state from under the reader.
                socket.socket.shutdown(self._socket, socket.SHUT_RDWR)


_lock = threading.Lock()
_idle: defaultdict[tuple[str, bytes], deque[_Line]] = defaultdict(deque)
_busy: dict[_Line, Clock] = {}
_replied: dict[bytes, float] = {}


def post(url: httpx.URL, headers: Mapping[str, str], body: bytes, clock: Clock, pads: bool) -> Answer:
    """Raises Failure, Cancelled, or OutOfTime after charging `clock`, which must be paused."""
    patience, left = max(2 * clock.limit, MIN_PATIENCE), clock.left
    response, content, broken = None, bytearray(), None
    with _borrow(url, clock, patience) as line:
        working = time.monotonic()
        extensions = {"timeout": _TIMEOUTS, "trace": line.trace}
        request = httpx.Request("POST", url, headers=headers, content=body, extensions=extensions)
        try:
            with closing(response := line.transport.handle_request(request)):
                for piece in response.iter_bytes():
                    if content:
                        content += piece if len(content) <= MAX_BODY_BYTES else b""
                    elif not _is_filler(piece):
                        content += piece
                        line.deadline = max(working + left, time.monotonic() + _LAST_BYTES_SECONDS)
                    elif not pads:
                        working = time.monotonic()
        except httpx.RequestError as error:
            broken = error
        ended = time.monotonic()
        late = ended >= line.deadline
    clock.sleep()
    if late and not content:
        raise Failure("transient", f"no answer began within {patience:g} s", wait=float("inf"))
    if late and response and response.is_success:
        clock.charge(ended - working)
        raise OutOfTime
    if response is None or broken:
        raise _failure(broken)
    if len(content) > MAX_BODY_BYTES:
        raise Failure("transient", f"an answer of over {MAX_BODY_BYTES // 2**20} MB", wait=float("inf"))
    since_last = max(ended - _replied.get(url.netloc, working), 0)
    if response.is_success:
        _replied[url.netloc] = ended
    return Answer(response.status_code, response.headers, bytes(content), ended - working, since_last)


def _is_filler(piece: bytes) -> bool:
    """Blank lines and event-stream comments only keep a connection open."""
    return all(line.strip()[:1] in (b"", b":") for line in piece.splitlines())


def _failure(error: Exception | None) -> Failure:
    if "CERTIFICATE_VERIFY_FAILED" in str(error) or "WRONG_VERSION_NUMBER" in str(error):
        return Failure("setup", f"TLS failed: {error}")
    if isinstance(error, httpx.ConnectError | httpx.ConnectTimeout | httpx.ProxyError):
        return Failure("down", f"cannot connect: {error}")
    return Failure("transient", f"the connection broke: {error}")


@contextmanager
def _borrow(url: httpx.URL, clock: Clock, seconds: float) -> Iterator[_Line]:
    with _lock:
        _start_watch()
        idle = _idle[url.scheme, url.netloc]
        line = idle.pop() if idle else None
    line = line or _Line(url)
    with _lock:
        line.deadline, _busy[line] = time.monotonic() + seconds, clock
    try:
        yield line
    finally:
        with _lock:
            del _busy[line]
            line.deadline = time.monotonic() + _IDLE_SECONDS
            idle.append(line)


@cache
def _start_watch() -> None:
    threading.Thread(target=_watch, name="model deadlines", daemon=True).start()
    atexit.register(_close_idle, float("inf"))


def _watch() -> None:
    """httpx times each read, not a request, and a blocked read does not see a run being stopped."""
    while True:
        time.sleep(0.1)
        now = time.monotonic()
        _close_idle(now)
        with _lock:
            for line, clock in _busy.items():
                if now >= line.deadline or clock.cancelled:
                    line.cut()


def _close_idle(now: float) -> None:
    with _lock:
        for lines in _idle.values():
            while lines and lines[0].deadline <= now:
                lines.popleft().transport.close()


@cache
def _tls(needed: bool) -> ssl.SSLContext:
    """httpx wants a context even for plain HTTP, and loading the certificates is slow."""
    return httpx.create_ssl_context() if needed else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


def _proxy(url: httpx.URL) -> str | None:
    """The environment's proxy. A server on this machine is never reached through one."""
    with suppress(ValueError):
        if url.host == "localhost" or ipaddress.ip_address(url.host).is_loopback:
            return None
    proxies = urllib.request.getproxies()
    proxy = proxies.get(url.scheme) or proxies.get("all")
    if not proxy or urllib.request.proxy_bypass(url.netloc.decode()):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"
