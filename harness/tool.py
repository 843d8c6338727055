"""The `repo` tool: an agent's only way to the task. It enforces the budget and keeps the log."""

import threading
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import ConfigDict, Field, NonNegativeInt, PositiveFloat, PositiveInt

from harness import editor
from harness.clock import Clock
from harness.errors import InfrastructureError, InputError
from harness.events import Call, Change, Event, Reply, Stop
from harness.records import AnyCase, Record, Text, parse
from harness.sandbox import Box, Outcome, SandboxSpec, sandbox
from harness.task import Task
from harness.tree import Tree

NAME = "repo"
MAX_COMMAND_BYTES = 120_000  # the kernel's limit on one argument is 128 KB

SCHEMA: dict[str, Any] = {
    "type": "object",
    "properties": {
        "action": {"type": "string", "enum": ["list", "read", "write", "edit", "run"]},
        "path": {
            "type": "string",
            "description": "list, read, write, edit: relative to the repository's root",
        },
        "offset": {"type": "integer", "description": "read: the first line to show, from 1"},
        "limit": {"type": "integer", "description": "read: how many lines"},
        "content": {"type": "string", "description": "write: the whole file"},
        "old": {"type": "string", "description": "edit: text that occurs exactly once in the file"},
        "new": {"type": "string", "description": "edit: the text to put in its place"},
        "command": {"type": "string", "description": "run: a shell command, such as `python -m pytest -q`"},
    },
    "required": ["action"],
}
_NEEDS = {"read": ["path"], "write": ["path", "content"], "edit": ["path", "old", "new"], "run": ["command"]}


class Budget(Record):
    calls: Annotated[PositiveInt, Field(strict=True)] = 40
    seconds: PositiveFloat = 600
    cost: PositiveFloat | None = None
    """For one attempt, in the currency of the model's price."""
    command_seconds: PositiveFloat = 60


class Result(NamedTuple):
    ok: bool
    output: str


class _Arguments(Record):
    model_config = ConfigDict(extra="ignore")

    action: Annotated[Literal["list", "read", "write", "edit", "run"], AnyCase]
    path: Text | None = None
    offset: NonNegativeInt | None = None
    limit: NonNegativeInt | None = None
    content: Text | None = None
    old: Text | None = None
    new: Text | None = None
    command: Text | None = None


class Tool:
    """One attempt's tool. Threads may share it: calls take turns."""

    def __init__(self, task: Task, budget: Budget, spec: SandboxSpec, clock: Clock) -> None:
        self.budget, self.clock = budget, clock
        self.tree = task.repo
        self.events: list[Event] = []
        self.notes: dict[str, None] = {}
        self.calls = 0
        self.cost = 0.0
        self.stop: Stop | None = None
        """The limit that the agent ran into. From then on every call is refused."""
        self.failure: InfrastructureError | None = None
        """Set when the sandbox failed. The attempt is void, even if the agent swallows the error."""
        self._pythonpath, self._spec = task.pythonpath, spec
        self._box: Box | None = None
        self._lock = threading.RLock()
        self._closed = False

    @property
    def description(self) -> str:
        return (
            "Inspect, change and run the repository. `list` shows the files under a path, `read` shows a "
            "file, `write` makes or replaces one, and `edit` replaces one piece of text in it. `run` runs a "
            "command in a fresh shell at the repository's root, with no network, for up to "
            f"{self.budget.command_seconds:g} s. You have {self.budget.calls} calls and "
            f"{self.budget.seconds:g} s in all."
        )

    def call(self, arguments: object, id: str = "", problem: str | None = None) -> Result:
        """Carry out one call. With a `problem`, such as another tool's name, it counts and fails."""
        with self._lock:
            self.clock.sleep()
            if self.calls >= self.budget.calls:
                self.stop = self.stop or "calls"
            if self.spent() or self._closed:
                return Result(False, f"Refused: the budget is used up ({self.stop or 'finished'}).")
            self.calls += 1
            tree, status = self.tree, None
            try:
                if problem:
                    raise InputError(problem)
                output, tree, status = self._act(arguments)
                result = Result(True, output)
            except InputError as error:
                result = Result(False, f"Error: {error}")
            except InfrastructureError as error:
                self.failure, self.stop = error, "error"
                raise
            at = self.clock.worked
            self.events.append(Call(at=at, id=id, arguments=arguments, status=status, **result._asdict()))
            self.adopt(tree)
            return result

    def spent(self) -> Stop | None:
        """The limit that ends the attempt now, if any."""
        if not self.stop and self.clock.left <= 0:
            self.stop = "time"
        return self.stop

    def record(self, reply: Reply) -> None:
        """Log what the agent's model said, and count its cost against the budget."""
        with self._lock:
            self.events.append(reply.model_copy(update={"at": self.clock.worked}))
            self.cost += reply.cost or 0
            if self.budget.cost and self.cost > self.budget.cost and not reply.afterwards:
                self.stop = self.stop or "cost"

    def adopt(self, tree: Tree) -> None:
        """Make `tree` the current one."""
        if files := self.tree.changes_to(tree):
            self.events.append(Change(at=self.clock.worked, files=files))
        self.tree = tree

    def note(self, text: str) -> None:
        """Keep a remark for whoever reads the attempt."""
        if len(self.notes) < 100:
            self.notes[text] = None

    def close(self) -> None:
        with self._lock:
            self._closed = True
            if self._box:
                self._box.close()

    def _act(self, arguments: object) -> tuple[str, Tree, int | None]:
        if not isinstance(arguments, dict):
            raise InputError("the arguments are not a JSON object")
        given = parse(_Arguments, arguments, "bad arguments")
        if missing := [name for name in _NEEDS.get(given.action, ()) if getattr(given, name) is None]:
            raise InputError(f"`{given.action}` needs `{missing[0]}`")
        path = given.path or "."
        match given.action:
            case "list":
                return editor.listing(self.tree, path), self.tree, None
            case "read":
                return editor.read(self.tree, path, given.offset or 1, given.limit or None), self.tree, None
            case "write":
                return f"Wrote {path}.", editor.write(self.tree, path, given.content or ""), None
            case "edit":
                return f"Edited {path}.", editor.edit(self.tree, path, given.old or "", given.new or ""), None
            case "run":
                return self._run(given.command or "")

    def _run(self, command: str) -> tuple[str, Tree, int]:
        if "\0" in command or len(command.encode()) > MAX_COMMAND_BYTES:
            raise InputError(f"a command holds no NUL and at most {MAX_COMMAND_BYTES:,} bytes")
        seconds = min(self.budget.command_seconds, self.clock.left)
        with self.clock.paused():
            box = self._box = self._box or sandbox(self._spec).open()
            outcome = box.run(self.tree, command, seconds, self._pythonpath)
        self.clock.charge(outcome.seconds)
        if outcome.limit == "died":
            self._box = None
            self.note("A command ended its sandbox.")
        if outcome.too_large:
            self.note(f"A command left a tree that was not kept: {outcome.too_large}.")
        for path, reason in outcome.left_out.items():
            self.note(f"Left out {path}: {reason}.")
        return _describe(outcome, seconds), box.tree, outcome.status


def _describe(outcome: Outcome, seconds: float) -> str:
    ending = {
        None: f"exit code {outcome.status}",
        "time": f"stopped at the time limit of {seconds:.3g} s",
        "memory": "stopped at the memory limit",
        "died": "the shell was lost; the repository is as it was before this command",
    }[outcome.limit]
    if outcome.too_large:
        ending += (
            f"; what commands change is not saved while the repository is too large: {outcome.too_large}"
        )
    return f"{outcome.output.removesuffix(chr(10))}\n[{ending}]".removeprefix("\n")
