"""OpenAI's Responses, with nothing stored at the server."""

from collections.abc import Sequence

from harness.events import Message
from harness.models import wire
from harness.models.base import ToolSpec
from harness.models.failures import Failure
from harness.models.wire import Body, Turn

headers = wire.bearer

_DEFAULTS = {"store": False, "include": ["reasoning.encrypted_content"]}
_CALL = {"type": "function_call"}


def request(messages: Sequence[Message], tools: Sequence[ToolSpec], params: Body) -> Body:
    body: Body = _DEFAULTS | params | {"input": [item for message in messages for item in _items(message)]}
    if tools:
        # Strict is the default here, and would make every optional argument required.
        body["tools"] = [
            {"type": "function", "name": name, "description": text, "parameters": schema, "strict": False}
            for name, text, schema in tools
        ]
    return body


def turn(body: Body) -> Turn:
    if (status := body.get("status")) in ("failed", "cancelled", "queued", "in_progress"):
        raise Failure("transient", f"the server left its answer as {status}")
    items = [*body["output"]]
    parts = [part for item in items if item["type"] == "message" for part in item["content"]]
    text = "".join(part.get("text") or part.get("refusal") or "" for part in parts)
    uses = [item for item in items if item["type"] == "function_call"]
    calls = [wire.read_call(use.get("call_id"), use.get("name"), use.get("arguments")) for use in uses]
    # A reasoning item is refused unless the item after it comes back too, under its own id.
    native = [
        {**item, "arguments": None, "status": None} if item["type"] == "function_call" else item
        for item in items
    ]
    while native and native[-1]["type"] == "reasoning":
        native.pop()
    said = Turn(text, calls, native, usage=wire.openai_usage(body, "input_tokens", "output_tokens"))
    reason = (body.get("incomplete_details") or {}).get("reason")
    if reason == "content_filter" or any(part["type"] == "refusal" for part in parts):
        return said._replace(end="refusal")
    if status == "incomplete":
        return said._replace(end="continue", calls=wire.barred(calls, wire.CUT_OFF))
    return said


def _items(message: Message) -> list[Body]:
    if message.role == "tool":
        return [{"type": "function_call_output", "call_id": message.call_id, "output": message.text}]
    spoken: list[Body] = [{"type": "message", "role": message.role, "content": message.text}]
    calls, items = iter(message.calls), []
    for item in message.native or (spoken if message.text else []) + [_CALL] * len(message.calls):
        if item["type"] == "function_call":
            call = next(calls)
            item = {**item, "call_id": call.id, **wire.replayed_as_text(call)}
        items.append({name: value for name, value in item.items() if value is not None})
    return items
