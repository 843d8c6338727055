"""What the wire formats share: their shape, and the rules that keep a history valid."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, Literal, NamedTuple, Protocol

from harness.events import Message, ToolCall, Usage
from harness.models.base import ToolSpec

Body = dict[str, Any]

CUT_OFF = "the output limit cut this call off, so it did not run. Send a shorter one."


class Turn(NamedTuple):
    """A reply as the server gave it."""

    text: str
    calls: list[ToolCall]
    native: Any = None
    end: Literal["done", "continue", "refusal", "context"] = "done"
    usage: Usage | None = None


class Wire(Protocol):
    """A module that speaks one format."""

    def headers(self, key: str) -> dict[str, str]: ...

    def request(self, messages: Sequence[Message], tools: Sequence[ToolSpec], params: Body) -> Body: ...

    def turn(self, body: Body) -> Turn:
        """A body of the wrong shape may raise anything that reading it does."""


def bearer(key: str) -> dict[str, str]:
    return {"authorization": f"Bearer {key}"} if key else {}


def read_call(id: object, name: object, arguments: object) -> ToolCall:
    problem = None
    if isinstance(arguments, str):
        try:
            arguments = json.loads(arguments)
        except (ValueError, RecursionError) as error:
            problem = f"the arguments are not valid JSON: {error}"
    return ToolCall(id=str(id or ""), name=str(name or ""), arguments=arguments, problem=problem)


def barred(calls: list[ToolCall], problem: str, last_only: bool = True) -> list[ToolCall]:
    """A server may close the JSON of a call that was cut off, and half a file must not be written."""
    first = len(calls) - 1 if last_only else 0
    return [c.model_copy(update={"problem": problem}) if i >= first else c for i, c in enumerate(calls)]


def replayed(call: ToolCall) -> tuple[str, Body]:
    """A name and arguments that every server takes back. Broken ones would fail all later requests."""
    name = call.name if re.fullmatch(r"[\w-]{1,64}", call.name, re.ASCII) else "invalid_name"
    return name, call.arguments if isinstance(call.arguments, dict) and _shallow(call.arguments, 16) else {}


def _shallow(value: object, levels: int) -> bool:
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return all(levels and _shallow(item, levels - 1) for item in inner)


def replayed_as_text(call: ToolCall) -> Body:
    name, arguments = replayed(call)
    return {"name": name, "arguments": json.dumps(arguments, ensure_ascii=False)}


def openai_usage(body: Body, read: str, written: str) -> Usage | None:
    """Counts that are missing or make no sense leave the usage unknown, and the reply good."""
    with suppress(LookupError, TypeError, ValueError, AttributeError):
        usage = body["usage"]
        details = usage.get(f"{read}_details") or {}
        return Usage(
            input=usage[read],
            cached=details.get("cached_tokens") or usage.get("prompt_cache_hit_tokens") or 0,
            cache_written=details.get("cache_write_tokens") or 0,
            output=usage[written],
        )
    return None
