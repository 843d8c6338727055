"""Anthropic's Messages."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import groupby

from harness.events import Message, Usage
from harness.models import wire
from harness.models.base import ToolSpec
from harness.models.wire import Body, Turn

_VERSION = "2023-06-01"  # the next one refuses `temperature`, and compatible servers know this one
_DEFAULTS = {"max_tokens": 16_000, "cache_control": {"type": "ephemeral"}}
_CALL = {"type": "tool_use"}
"""Keeps a call's place among the blocks. The call itself is replayed from its record."""


def headers(key: str) -> dict[str, str]:
    return {"anthropic-version": _VERSION} | ({"x-api-key": key} if key else {})


def request(messages: Sequence[Message], tools: Sequence[ToolSpec], params: Body) -> Body:
    spoken = [(m.role == "assistant", block) for m in messages if m.role != "system" for block in _blocks(m)]
    body: Body = _DEFAULTS | params
    body["messages"] = [
        {"role": "assistant" if own else "user", "content": [block for _, block in blocks]}
        for own, blocks in groupby(spoken, key=lambda pair: pair[0])
    ]
    if system := "\n\n".join(m.text for m in messages if m.role == "system" and m.text.strip()):
        body["system"] = system
    if tools:
        body["tools"] = [
            {"name": t.name, "description": t.description, "input_schema": t.schema} for t in tools
        ]
    if not body["cache_control"]:
        del body["cache_control"]
    return body


def turn(body: Body) -> Turn:
    blocks = [*body["content"]]
    text = "".join(block["text"] for block in blocks if block["type"] == "text")
    uses = [block for block in blocks if block["type"] == "tool_use"]
    calls = [wire.read_call(use.get("id"), use.get("name"), use.get("input")) for use in uses]
    native = [_CALL if block["type"] == "tool_use" else block for block in blocks]
    said = Turn(text, calls, native if len(blocks) > bool(text) + len(calls) else None, usage=_usage(body))
    match body.get("stop_reason"):
        case "refusal":
            return said._replace(end="refusal")
        case "model_context_window_exceeded":
            return said._replace(end="context")
        case "max_tokens":
            return said._replace(end="continue", calls=wire.barred(calls, wire.CUT_OFF))
        case "schema_enforcement_failed":
            problem = "the call does not match the tool's schema, so it did not run"
            return said._replace(end="continue", calls=wire.barred(calls, problem, last_only=False))
        case "pause_turn":
            return said._replace(end="continue")
    return said


def _usage(body: Body) -> Usage | None:
    with suppress(LookupError, TypeError, ValueError, AttributeError):
        usage = body["usage"]
        read, written = (usage.get(f"cache_{kind}_input_tokens") or 0 for kind in ("read", "creation"))
        total = usage["input_tokens"] + read + written
        return Usage(input=total, cached=read, cache_written=written, output=usage["output_tokens"])
    return None


def _blocks(message: Message) -> list[Body]:
    """The API refuses blank text, and a turn that is empty or only thought, so those are left out."""
    if message.role == "tool":
        result = {"type": "tool_result", "tool_use_id": message.call_id, "content": message.text}
        return [result if message.ok else result | {"is_error": True}]
    if not (message.text.strip() or message.calls):
        return []
    calls, blocks = iter(message.calls), []
    for block in message.native or [{"type": "text", "text": message.text}, *[_CALL] * len(message.calls)]:
        if block == _CALL:
            name, arguments = wire.replayed(call := next(calls))
            blocks.append({**_CALL, "id": call.id, "name": name, "input": arguments})
        elif block["type"] != "text" or block["text"].strip():
            blocks.append(block)
    return blocks
