"""Files that other programs wrote: saved conversations, and SWE-bench predictions."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from harness.errors import InputError
from harness.events import Message, ToolCall
from harness.files import MAX_TEXT_BYTES, read_text
from harness.records import more_parts, shallow, too_deep
from sealer.source import composed

MAX_PREDICTIONS_BYTES = 256 << 20
MAX_VALUES = 100_000
MAX_PARTS = 3_000_000

_GAP = re.compile(r"[\s\ufeff]*")  # files that were joined keep their byte-order marks
_NOT_SAID = ("tool_use", "tool_result", "thinking", "redacted_thinking", "reasoning")


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(found := dict(pairs)) < len(pairs):
        twice = Counter(key for key, _ in pairs).most_common(1)[0][0]
        raise ValueError(f"the key `{twice[:100]}` occurs twice in one object")
    return found


def _values(path: Path, limit: int) -> list[Any]:
    """Each JSON value in a file: the items of a list, or one a line for JSON Lines."""
    text, position = read_text(path, limit), 0
    if more_parts(text.encode(), MAX_PARTS):
        raise InputError(f"{path} holds more than the limit of {MAX_PARTS:,} strings, commas and brackets")
    decoder = json.JSONDecoder(object_pairs_hook=_object)
    values: list[Any] = []
    try:
        while (gap := _GAP.match(text, position)) and gap.end() < len(text) and len(values) <= MAX_VALUES:
            value, position = decoder.raw_decode(text, gap.end())
            values.append(value)
        values = values[0] if len(values) == 1 and isinstance(values[0], list) else values
        if len(values) > MAX_VALUES:
            raise InputError(f"{path} holds more than the limit of {MAX_VALUES:,} values")
        shallow(values)
    except ValueError as error:
        raise InputError(f"{path}: not valid JSON: {error}") from None
    except RecursionError:
        raise too_deep(path) from None
    if not any(values):
        raise InputError(f"{path} is empty")
    return values


def read_predictions(path: Path) -> dict[str, str]:
    """Each task's patch, from JSON Lines, a JSON list, or an object keyed by task."""
    rows = _values(path, MAX_PREDICTIONS_BYTES)
    if len(rows) == 1 and isinstance(rows[0], dict) and any(isinstance(v, dict) for v in rows[0].values()):
        rows = rows if "instance_id" in rows[0] else list(_keyed(path, rows[0]))
    patches: dict[str, str] = {}
    for number, row in enumerate(rows, 1):
        match row:
            case {"instance_id": str() | int() as id, "model_patch": str() | None as patch}:
                if (id := _id(id)) in patches:
                    raise InputError(f"{path}: `{id}` has two predictions. Use one file for each repeat.")
                patches[id] = patch or ""
            case dict() if missing := [key for key in ("instance_id", "model_patch") if key not in row]:
                has = ", ".join(row)[:200] or "nothing"
                raise InputError(f"{path}: prediction {number} has no `{missing[0]}`. It has: {has}.")
            case _:
                raise InputError(
                    f"{path}: prediction {number} needs `instance_id`, and `model_patch` as text or null"
                )
    return patches


def _id(written: object) -> str:
    return composed(str(written).strip())


def _keyed(path: Path, rows: dict[str, Any]) -> Iterator[Any]:
    for id, row in rows.items():
        if isinstance(row, dict) and _id(row.setdefault("instance_id", id)) != _id(id):
            raise InputError(f"{path}: the prediction under `{id}` says it is for `{row['instance_id']}`")
        yield row


def read_conversation(path: Path) -> tuple[Message, ...]:
    """Messages as chat completions or Anthropic write them: a list, JSON Lines, or `{"messages": [...]}`."""
    rows = _values(path, MAX_TEXT_BYTES)
    match rows:
        case [{"messages": list(inner), **rest}]:
            rows = [{"role": "system", "content": rest["system"]}, *inner] if rest.get("system") else inner
    if len(rows) > MAX_VALUES:
        raise InputError(f"{path} holds more than the limit of {MAX_VALUES:,} messages")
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
        except (LookupError, TypeError, AttributeError, ValidationError):
            raise InputError(
                f"{path}: message {number} needs a `role`, and a `content` or whole tool calls"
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
    blocks = [b | {"type": _type(b)} for b in content] if isinstance(content, list) else []
    calls = [
        ToolCall(id=b["id"], name=b["name"], arguments=b["input"]) for b in blocks if b["type"] == "tool_use"
    ]
    for call in row.get("tool_calls") or ():
        name, arguments = call["function"]["name"], call["function"]["arguments"]
        with suppress(TypeError, ValueError, RecursionError):  # a model's malformed call is part of the story
            arguments = json.loads(arguments)
        calls.append(ToolCall(id=call["id"], name=name, arguments=arguments))
    for block in blocks:
        if block["type"] == "tool_result":
            ok = not block.get("is_error")
            yield Message(role="tool", call_id=block["tool_use_id"], ok=ok, text=_text(block.get("content")))
    if (text := _text(content)) or calls or role == "tool":
        yield Message(role=role, text=text, calls=tuple(calls), call_id=row.get("tool_call_id") or "")


def _text(content: Any) -> str:
    if content is None or isinstance(content, str):
        return content or ""
    said = [block for block in content if _type(block) not in _NOT_SAID]
    if other := [_type(block) for block in said if "text" not in block]:
        raise ValueError(f"it holds a block of type `{other[0]}`, and only text and tool calls can be used")
    return "\n\n".join(block["text"] for block in said)


def _type(block: Any) -> str:
    return str(block.get("type", "text")).strip().lower()
