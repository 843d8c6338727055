"""OpenAI's chat completions, as compatible servers speak it."""

import json
from collections.abc import Sequence

from harness.events import Message
from harness.models import wire
from harness.models.base import ToolSpec
from harness.models.failures import Failure, classify
from harness.models.wire import Body, Turn

headers = wire.bearer

_REASONING = ("reasoning_content", "reasoning_details", "reasoning", "extra_content")
_SERVER_FAULTS = ("error", "insufficient_system_resource", "aborted", "abort")


def request(messages: Sequence[Message], tools: Sequence[ToolSpec], params: Body) -> Body:
    functions = [
        {"type": "function", "function": {"name": name, "description": description, "parameters": schema}}
        for name, description, schema in tools
    ]
    return {"messages": [_message(m) for m in messages], **({"tools": functions} if tools else {}), **params}


def turn(body: Body) -> Turn:
    choice = body["choices"][0]
    reason = choice.get("finish_reason")
    if choice.get("error"):
        raise classify(200, {}, json.dumps(choice).encode())
    if reason in _SERVER_FAULTS:
        raise Failure("transient", f"the server broke its answer off: {reason}")
    message = choice["message"]
    text = message.get("content") or message.get("refusal") or ""
    if isinstance(text, list):
        text = "".join(part["text"] for part in text if part["type"] == "text")
    given = message.get("tool_calls") or []
    functions = [(call.get("id"), call.get("function") or {}) for call in given]
    calls = [
        wire.read_call(id, function.get("name"), function.get("arguments")) for id, function in functions
    ]
    native = [_reasoning(part) for part in (message, *given)]
    usage = wire.openai_usage(body, "prompt_tokens", "completion_tokens")
    said = Turn(text, calls, native if any(native) else None, usage=usage)
    if reason == "content_filter" or message.get("refusal"):
        return said._replace(end="refusal")
    if reason == "length":
        return said._replace(end="continue", calls=wire.barred(calls, wire.CUT_OFF))
    return said


def _reasoning(part: Body) -> Body:
    """It goes back under the name that it came with, even when empty. Gemini signs each call too."""
    return {name: part[name] for name in _REASONING if part.get(name) is not None}


def _message(message: Message) -> Body:
    sent: Body = {"role": message.role, "content": message.text}
    if message.role == "tool":
        return sent | {"tool_call_id": message.call_id}
    own, *of_calls = message.native or [{}] * (1 + len(message.calls))
    if message.calls:
        sent["tool_calls"] = [
            {"id": call.id, "type": "function", "function": wire.replayed_as_text(call), **extra}
            for call, extra in zip(message.calls, of_calls, strict=True)
        ]
    return {**sent, **own}
