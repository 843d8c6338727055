"""The Model seam."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

from harness.clock import Clock
from harness.events import Message, Reply


class ToolSpec(NamedTuple):
    name: str
    description: str
    schema: dict[str, Any]


class ContextOverflow(Exception):
    """The conversation no longer fits the model."""


class OutOfTime(Exception):
    """The model was still answering when the working time ran out."""


class Model(Protocol):
    def reply(self, messages: Sequence[Message], tools: Sequence[ToolSpec], clock: Clock) -> Reply:
        """The next turn. Only the time that the model worked is charged to `clock`.

        Raises ContextOverflow, OutOfTime, or ProviderError when the server fails for good.
        """
