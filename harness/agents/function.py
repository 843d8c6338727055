"""A Python function or class as an agent. It is the user's trusted code, and is not confined."""

import hashlib
import inspect
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from harness.errors import InfrastructureError, InputError, ProviderError
from harness.events import Message, Reply, Stop, Usage
from harness.records import Record
from harness.tool import SCHEMA, Result, Tool


class OutOfBudget(BaseException):
    """Raised by a call past the budget. It ends the attempt, and `except Exception` does not catch it."""


class Repo:
    """The tool, as a Python agent gets it. `schema` and `description` are for a model's tool list."""

    schema = SCHEMA

    def __init__(self, tool: Tool) -> None:
        self._tool = tool
        self.description = tool.description

    def call(self, **arguments: object) -> Result:
        """One call, such as `call(action="read", path="calc.py")`. The result is `(ok, output)`."""
        result = self._tool.call(arguments)
        if self._tool.stop:
            raise OutOfBudget
        return result

    def record(self, text: str = "", usage: Usage | None = None, cost: float | None = None) -> None:
        """Add a reply of your model's to the transcript, the tokens and the cost."""
        self._tool.record(Reply(message=Message(role="assistant", text=text), usage=usage, cost=cost))


class Function(Record):
    """`target(issue, repo)`, or a class that is made anew for each attempt and has `run(issue, repo)`."""

    kind: Literal["function"] = "function"
    name: str
    source: str | None
    """The hash of the file that defines it."""
    target: Any = Field(None, exclude=True)

    @classmethod
    def of(cls, target: Callable[..., object]) -> "Function":
        if not (hasattr(target, "run") or callable(target)):
            raise InputError(
                f"{target!r} is not an agent: give a function of (issue, repo), or a class with `run`."
            )
        if inspect.iscoroutinefunction(getattr(target, "run", target)):
            raise InputError(
                f"{target!r} is async. Wrap it: lambda issue, repo: asyncio.run(agent(issue, repo))"
            )
        defined = target if hasattr(target, "__qualname__") else type(target)
        try:
            source = hashlib.sha256(Path(inspect.getfile(defined)).read_bytes()).hexdigest()
        except (OSError, TypeError):  # it was typed at a prompt
            source = None
        return cls(name=defined.__qualname__, source=source, target=target)

    def run(self, opening: Sequence[Message], tool: Tool) -> Stop:
        ended: Future[object] = Future()

        def work() -> None:
            try:
                agent = self.target() if isinstance(self.target, type) else self.target
                issue = "\n\n".join(message.text for message in opening)
                ended.set_result(getattr(agent, "run", agent)(issue, Repo(tool)))
            except BaseException as error:
                ended.set_exception(error)

        # A thread cannot be killed. One that overruns is left behind, and the tool refuses it.
        threading.Thread(target=work, daemon=True).start()
        while not wait([ended], 0.1).done:
            tool.clock.sleep()
            if tool.clock.left <= 0:
                return "time"
        tool.clock.sleep()
        match ended.exception():
            case None | OutOfBudget() as cut:
                if cut is None and isinstance(answer := ended.result(), str):
                    free = 0 if any(isinstance(event, Reply) for event in tool.events) else None
                    Repo(tool).record(answer, cost=free)
                return "finished"
            case InfrastructureError() as error:
                raise error
            case error if not tool.calls:
                raise ProviderError(f"{self.name} failed before its first call: {error!r}")
            case error:
                tool.note(f"{self.name} raised {error!r}"[:1000])
                return "error"
