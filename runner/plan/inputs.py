"""Files that other programs wrote: saved conversations, and SWE-bench predictions."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from harness.errors import InputError
from harness.events import Message, ToolCall
from harness.files import MAX_TEXT_BYTES, read_text

MAX_PREDICTIONS_BYTES = 256 << 20


def _values(path: Path, limit: int) -> list[Any]:
    """Each JSON value in a file: one for plain JSON, and one a line for JSON Lines."""
    text, decoder, values, position = read_text(path, limit).rstrip(), json.JSONDecoder(), [], 0
    try:
        while position < len(text):
            while text[position].isspace():
                position += 1
            value, position = decoder.raw_decode(text, position)
            values.append(value)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: not valid JSON: {error}") from None
    if not values:
        raise InputError(f"{path} is empty")
    return values[0] if len(values) == 1 and isinstance(values[0], list) else values


def read_predictions(path: Path) -> dict[str, str]:
    """Each task's patch, from JSON Lines, a JSON list, or an object keyed by task."""
    rows = _values(path, MAX_PREDICTIONS_BYTES)
    if len(rows) == 1 and isinstance(rows[0], dict) and not {"instance_id", "model_patch"} & set(rows[0]):
        rows = [{"instance_id": id} | row if isinstance(row, dict) else row for id, row in rows[0].items()]
    patches: dict[str, str] = {}
    for number, row in enumerate(rows, 1):
        match row:
            case {"instance_id": str() | int() as id, "model_patch": str() | None as patch}:
                if (id := str(id).strip()) in patches:
                    raise InputError(f"{path}: `{id}` has two predictions. Use one file for each repeat.")
                patches[id] = patch or ""
            case _:
                raise InputError(
                    f"{path}: prediction {number} needs `instance_id`, and `model_patch` as text or null"
                )
    return patches


def read_conversation(path: Path) -> tuple[Message, ...]:
    """Messages as chat completions or Anthropic write them: a list, JSON Lines, or `{"messages": [...]}`."""
    rows = _values(path, MAX_TEXT_BYTES)
    match rows:
        case [{"messages": list(inner), **rest}]:
            rows = [{"role": "system", "content": rest["system"]}, *inner] if rest.get("system") else inner
    messages: list[Message] = []
    unanswered: list[str] = []
    for number, row in enumerate(rows, 1):
        try:
            for message in _messages(row):
                if message.role == "tool":
                    if message.call_id not in unanswered:
                        raise ValueError("it answers no call")
                    unanswered.remove(message.call_id)
                elif unanswered:
                    raise ValueError(f"the call {unanswered[0]} before it has no result")
                unanswered += [call.id for call in message.calls]
                messages.append(message)
        except (LookupError, TypeError, AttributeError):
            raise InputError(
                f"{path}: message {number} is not an object with a `role` and a `content`"
            ) from None
        except ValueError as error:
            raise InputError(f"{path}: message {number}: {error}") from None
    if unanswered:
        raise InputError(f"{path}: the last call, {unanswered[0]}, has no result")
    return tuple(messages)


def _messages(row: dict[str, Any]) -> Iterator[Message]:
    role = row["role"].strip().lower().replace("developer", "system")
    if role not in ("system", "user", "assistant", "tool"):
        raise ValueError(f"its role is `{role}`, not system, user, assistant or tool")
    content = row.get("content") if row.get("tool_calls") else row["content"]
    blocks = content if isinstance(content, list) else []
    calls = [
        ToolCall(id=b["id"], name=b["name"], arguments=b["input"]) for b in blocks if b["type"] == "tool_use"
    ]
    for call in row.get("tool_calls") or ():
        name, arguments = call["function"]["name"], call["function"]["arguments"]
        calls.append(
            ToolCall(
                id=call["id"],
                name=name,
                arguments=json.loads(arguments) if isinstance(arguments, str) else arguments,
            )
        )
    for block in blocks:
        if block["type"] == "tool_result":
            ok = not block.get("is_error")
            yield Message(role="tool", call_id=block["tool_use_id"], ok=ok, text=_text(block.get("content")))
    if (text := _text(content)) or calls or role == "tool":
        yield Message(role=role, text=text, calls=tuple(calls), call_id=row.get("tool_call_id", ""))


def _text(content: Any) -> str:
    if content is None or isinstance(content, str):
        return content or ""
    if other := [
        b["type"] for b in content if "text" not in b and b["type"] in ("image", "image_url", "document")
    ]:
        raise ValueError(f"it holds a block of type `{other[0]}`, and only text and tool calls can be used")
    return "\n\n".join(block["text"] for block in content if "text" in block)
