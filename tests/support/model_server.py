"""A scripted model behind a real HTTP server. The path picks the wire format. Standard library only.

with ModelServer(steps(Say(calls=[{"action": "list"}]))) as server:
    spec = ModelSpec(name="openai/scripted", base_url=server.url)
"""

import json
import socket
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any


@dataclass(frozen=True)
class Use:
    """A call in full. `arguments` that are text go out as they are, JSON or not."""

    arguments: Any
    name: str = "repo"
    id: str | None = None


@dataclass(frozen=True)
class Say:
    text: str = ""
    calls: Sequence = ()
    """Each is the tool's arguments, or a Use."""
    usage: Any = field(default_factory=lambda: {"input": 100, "output": 10})
    """`input` (which includes `cached` and `cache_written`), `output` and `cost`; None sends no usage."""
    end: str | None = None
    """`length` for a reply that the output limit cut off, or `refusal`."""
    reasoning: str | None = None


@dataclass(frozen=True)
class Raw:
    status: int
    body: Any = b""
    """Bytes, text, a JSON object, or an iterator of bytes or text that goes out piece by piece."""
    headers: Mapping | None = None


@dataclass
class Request:
    path: str
    headers: dict
    """Names are in lower case."""
    body: dict
    connection: int
    """The same for requests that shared a connection."""

    @property
    def wire(self):
        return {"messages": "messages", "responses": "responses", "completions": "chat"}.get(
            self.path.partition("?")[0].rpartition("/")[2]
        )

    @property
    def model(self):
        return self.body.get("model")

    @property
    def turn(self):
        """How many turns the assistant has had."""
        roles = [role for role, _ in self.history]
        return sum(now == "assistant" != before for before, now in zip(["", *roles], roles, strict=False))

    @property
    def system(self):
        return "\n\n".join(self._texts("system"))

    @property
    def issue(self):
        return ["", *self._texts("user")][-1]

    @property
    def results(self):
        return self._texts("tool")

    @cached_property
    def history(self):
        """The conversation as pairs of role and text, whatever the wire format."""
        system = self.body.get("system") or self.body.get("instructions")
        pairs = [("system", _text(system))] if system else []
        for item in self.body.get("messages") or self.body.get("input") or ():
            role, content = item.get("role", "assistant"), item.get("content")
            if item.get("type") == "function_call_output":
                pairs.append(("tool", _text(item["output"])))
            elif role == "user" and isinstance(content, list):
                pairs += [
                    ("tool", _text(part.get("content"))) if "tool_use_id" in part else (role, _text([part]))
                    for part in content
                ]
            else:
                pairs.append(("system" if role == "developer" else role, _text(content)))
        return pairs

    def _texts(self, wanted):
        return [text for role, text in self.history if role == wanted]


def steps(*says):
    """A script that answers by turn, and then says a closing text."""
    return lambda request: says[request.turn] if request.turn < len(says) else Say("Done.")


class ModelServer:
    """Calls `script(request)` for each request, on its connection's thread. Its errors are raised on exit."""

    def __init__(self, script, port=0):
        self.script, self.requests = script, []
        self.closing = threading.Event()
        """A script that stalls waits on this, so that it ends with the server."""
        self._listener = socket.create_server(("127.0.0.1", port), backlog=1024)
        self.port = self._listener.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}/v1"
        self._acceptor = threading.Thread(target=self._accept, daemon=True)
        self._connections, self._errors = [], []

    def __enter__(self):
        self._acceptor.start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        socket.create_connection(("127.0.0.1", self.port)).close()  # wakes accept()
        self._acceptor.join()
        self._listener.close()
        for connection in self._connections:
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
        if self._errors:
            raise self._errors[0]

    def _accept(self):
        while True:
            connection, _ = self._listener.accept()
            if self.closing.is_set():
                return connection.close()
            self._connections.append(connection)
            number = len(self._connections)
            threading.Thread(target=self._serve, args=(connection, number), daemon=True).start()

    def _serve(self, connection, number):
        with suppress(OSError), connection, connection.makefile("rb") as stream:
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while request := _read(stream, number):
                self.requests.append(request)
                _send(connection, self._answer(request), self.closing)

    def _answer(self, request):
        if not request.wire:
            return Raw(404, {"error": {"message": f"no route for {request.path}"}})
        try:
            answer = self.script(request)
            return answer if isinstance(answer, Raw) else Raw(200, render(answer, request))
        except Exception as error:
            self._errors.append(error)
            return Raw(400, {"error": {"message": f"the script failed: {error!r}"}})


def _read(stream, number):
    if not (first := stream.readline()):
        return None
    lines = iter(lambda: stream.readline().decode("latin-1").strip(), "")
    headers = {name.lower(): value.strip() for name, _, value in (line.partition(":") for line in lines)}
    size = int(headers.get("content-length", 0))
    if len(body := stream.read(size)) < size:
        return None
    return Request(first.split()[1].decode(), headers, json.loads(body or "{}"), number)


def _send(connection, raw, closing):
    body = json.dumps(raw.body) if isinstance(raw.body, dict | list) else raw.body
    whole = isinstance(body, str | bytes)
    framing = {"content-length": len(body := _bytes(body))} if whole else {"transfer-encoding": "chunked"}
    given = {name.lower(): value for name, value in (raw.headers or {}).items()}
    headers = {"content-type": "application/json"} | framing | given
    head = f"HTTP/1.1 {raw.status} Scripted\r\n" + "".join(f"{k}: {v}\r\n" for k, v in headers.items())
    connection.sendall(f"{head}\r\n".encode() + (body if whole else b""))
    if not whole:
        for piece in filter(None, map(_bytes, body)):
            if closing.is_set():
                return
            connection.sendall(b"%x\r\n%b\r\n" % (len(piece), piece))
        connection.sendall(b"0\r\n\r\n")


def _bytes(piece):
    return piece.encode() if isinstance(piece, str) else piece


def _text(content):
    return "".join(part.get("text", "") for part in content) if isinstance(content, list) else content or ""


def render(say, request):
    """The body that answers `request` with `say`."""
    uses = [call if isinstance(call, Use) else Use(call) for call in say.calls]
    calls = [
        (f"call_{request.turn}_{i}" if use.id is None else use.id, use.name, use.arguments)
        for i, use in enumerate(uses)
    ]
    tokens = {"input": 0, "cached": 0, "cache_written": 0, "output": 0} | dict(say.usage or {})
    body, usage = {"chat": _chat, "messages": _messages, "responses": _responses}[request.wire](
        say, calls, tokens
    )
    if say.usage is not None:
        body["usage"] = usage | ({"cost": tokens["cost"]} if "cost" in tokens else {})
    return {"id": f"reply_{request.turn}", "model": request.model} | body


def _dumped(arguments):
    return arguments if isinstance(arguments, str) else json.dumps(arguments)


def _openai_usage(tokens, read, written):
    return {
        read: tokens["input"],
        f"{read}_details": {"cached_tokens": tokens["cached"], "cache_write_tokens": tokens["cache_written"]},
        written: tokens["output"],
        f"{written}_details": {"reasoning_tokens": 0},
        "total_tokens": tokens["input"] + tokens["output"],
    }


def _chat(say, calls, tokens):
    message = {"role": "assistant", "content": say.text or None}
    if say.reasoning is not None:
        message["reasoning_content"] = say.reasoning
    if calls:
        message["tool_calls"] = [
            {"id": id, "type": "function", "function": {"name": name, "arguments": _dumped(arguments)}}
            for id, name, arguments in calls
        ]
    end = {"length": "length", "refusal": "content_filter", None: "tool_calls" if calls else "stop"}[say.end]
    choice = {"index": 0, "message": message, "finish_reason": end}
    body = {"object": "chat.completion", "created": 0, "choices": [choice]}
    return body, _openai_usage(tokens, "prompt_tokens", "completion_tokens")


def _messages(say, calls, tokens):
    content = [{"type": "thinking", "thinking": say.reasoning, "signature": "signed"}] * bool(say.reasoning)
    content += [{"type": "text", "text": say.text}] * bool(say.text)
    content += [{"type": "tool_use", "id": id, "name": name, "input": given} for id, name, given in calls]
    end = {"length": "max_tokens", "refusal": "refusal", None: "tool_use" if calls else "end_turn"}[say.end]
    return {"type": "message", "role": "assistant", "content": content, "stop_reason": end}, {
        "input_tokens": tokens["input"] - tokens["cached"] - tokens["cache_written"],
        "cache_read_input_tokens": tokens["cached"],
        "cache_creation_input_tokens": tokens["cache_written"],
        "output_tokens": tokens["output"],
    }


def _responses(say, calls, tokens):
    thought = {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": say.reasoning}
    part = {"type": "output_text", "text": say.text, "annotations": []}
    message = {"type": "message", "id": "msg_1", "role": "assistant", "status": "completed"}
    output = [thought] * bool(say.reasoning) + [message | {"content": [part]}] * bool(say.text)
    output += [
        {"type": "function_call", "id": f"fc_{id}", "call_id": id, "name": name, "arguments": _dumped(given)}
        for id, name, given in calls
    ]
    reason = {"length": "max_output_tokens", "refusal": "content_filter", None: None}[say.end]
    return {
        "object": "response",
        "created_at": 0,
        "status": "incomplete" if reason else "completed",
        "incomplete_details": reason and {"reason": reason},
        "error": None,
        "output": output,
        "parallel_tool_calls": True,
        "tool_choice": "auto",
        "tools": [],
    }, _openai_usage(tokens, "input_tokens", "output_tokens")
