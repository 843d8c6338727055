"""A Python function or class as an agent. It is the user's trusted code, and is not confined."""

import ast
import asyncio
import functools
import inspect
import os
import threading
import traceback
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from harness.agents.command.scrub import Scrubber
from harness.clock import Cancelled
from harness.errors import InfrastructureError, InputError, ProviderError
from harness.events import Message, Reply, Stop, Usage
from harness.records import Record, digest
from harness.syntax import parse_python
from harness.tool import SCHEMA, Result, Tool
from harness.tree import File


class OutOfBudget(BaseException):
    """Raised by a call past the budget. It ends the attempt, and `except Exception` does not catch it."""


class Repo:
    """The tool, as a Python agent gets it. `schema` and `description` are for a model's tool list."""

    schema = SCHEMA

    def __init__(self, tool: Tool) -> None:
        self._tool = tool
        self.description = tool.description

    def call(self, arguments: object = None, /, **keywords: object) -> Result:
        """One call: `call(action="read", path="calc.py")`, or a model's arguments as they came."""
        try:
            result = self._tool.call(keywords if arguments is None else arguments)
        except Cancelled:
            raise OutOfBudget from None
        if self._tool.stop:
            raise OutOfBudget
        return result

    def record(self, text: str = "", usage: Usage | None = None, cost: float | None = None) -> None:
        """Add a reply of your model's to the transcript, the tokens and the cost."""
        self._tool.record(Reply(message=Message(role="assistant", text=text), usage=usage, cost=cost))
        if self._tool.spent():
            raise OutOfBudget


class Function(Record):
    """`target(issue, repo)`, or a class that is made anew for each attempt and has `run(issue, repo)`."""

    kind: Literal["function"] = "function"
    name: str
    source: str | None
    """The hash of the code in the file that defines it."""
    target: Any = Field(None, exclude=True)

    @classmethod
    def of(cls, target: Callable[..., object]) -> "Function":
        defined: Any = inspect.unwrap(target.func if isinstance(target, functools.partial) else target)
        defined = defined if hasattr(defined, "__qualname__") else type(defined)
        try:
            if isinstance(target, type):
                inspect.signature(target).bind()
                inspect.signature(getattr(target, "run", None))  # type: ignore[arg-type]
            else:
                inspect.signature(getattr(target, "run", target), follow_wrapped=False).bind("issue", "repo")
        except (TypeError, ValueError):
            raise InputError(
                f"{defined.__qualname__} is not an agent. Give a function of (issue, repo), "
                "or a class that takes no arguments and has `run(self, issue, repo)`."
            ) from None
        return cls(name=defined.__qualname__, source=_source(defined), target=target)

    def run(self, opening: Sequence[Message], tool: Tool) -> Stop:
        ended: Future[object] = Future()

        def work() -> None:
            try:
                agent = self.target() if isinstance(self.target, type) else self.target
                issue = "\n\n".join(message.text for message in opening)
                answer = getattr(agent, "run", agent)(issue, Repo(tool))
                ended.set_result(asyncio.run(answer) if inspect.iscoroutine(answer) else answer)
            except BaseException as error:
                ended.set_exception(error)

        # A thread cannot be killed. One that overruns is left behind, and the tool refuses it.
        threading.Thread(target=work, daemon=True).start()
        while not wait([ended], 0.1).done:
            tool.clock.sleep()
            if tool.clock.left <= 0:
                return tool.spent() or "time"
        tool.clock.sleep()
        if (error := ended.exception()) is None:
            if isinstance(answer := ended.result(), str):
                free = 0 if any(isinstance(event, Reply) for event in tool.events) else None
                tool.record(Reply(message=Message(role="assistant", text=answer), cost=free))
            return "finished"
        if tool.stop:  # whatever it made of OutOfBudget, its tree is final
            return tool.stop
        # Errors of HTTP clients quote URLs and headers.
        hide = Scrubber(os.environ).credentials().text
        if isinstance(error, InfrastructureError):
            raise ProviderError(hide(str(error))[:1000], error.fatal)
        frame = traceback.extract_tb(error.__traceback__)[-1]
        raised = f"{self.name} raised {hide(repr(error))[:800]} at {Path(frame.filename).name}:{frame.lineno}"
        if not tool.calls:
            raise ProviderError(f"{raised}, before its first call")
        tool.note(raised)
        return "error"


def _source(defined: Any) -> str | None:
    """Comments and line ends do not count. Nor does the main block, where `evaluate` becomes `resume`."""
    try:
        module = parse_python(File(Path(inspect.getfile(defined)).read_bytes()))
    except (OSError, TypeError):  # it was typed at a prompt
        return None
    return digest([ast.unparse(node) for node in module.body if not _only_starts(node)]) if module else None


def _only_starts(node: ast.stmt) -> bool:
    defining = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef | ast.Lambda
    main = isinstance(node, ast.If) and ast.unparse(node.test) == "__name__ == '__main__'"
    return main and not any(isinstance(inner, defining) for inner in ast.walk(node))
