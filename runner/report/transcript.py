"""A cell as people read it: what the agent was told, what it did, and what it changed."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from harness.errors import InputError
from harness.events import Attempt, Call, Change, Message, ToolCall
from harness.records import suggest
from harness.tree import Tree
from runner.records import Cell
from runner.report.diffs import display_diff, edit_diff
from runner.results.result import CellResult
from runner.results.summarize import cell_result
from runner.store import RunFolder

_SHOWN = {
    "list": {"path"},
    "read": {"path"},
    "write": {"path", "content"},
    "edit": {"path", "old", "new"},
    "run": {"command"},
}


# These are not pydantic records because a large run makes a few hundred thousand of them.
@dataclass(slots=True)
class Step:
    kind: Literal["told", "said", "call", "edit", "error"]
    label: str
    subject: str = ""
    text: str = ""
    output: str = ""
    outcome: str = ""
    at: float | None = None


@dataclass(slots=True)
class Told:
    """One attempt."""

    title: str
    notes: tuple[str, ...]
    steps: list[Step]
    diff: str


@dataclass(slots=True)
class Transcript:
    cell: CellResult
    opening: list[Step]
    attempts: list[Told]
    """The last attempt first, then those that lost its vote, then the void ones before it."""


def show(folder: RunFolder, name: str) -> Transcript:
    """`name` is ARM/TASK/REPEAT. The repeat is 1 unless it is given."""
    cells = {str(cell): cell for cell in folder.run.cells()}
    name = name.strip("/")
    if not (cell := cells.get(name) or cells.get(f"{name}/1")):
        raise InputError(f"{folder.path} has no cell `{name}`. {suggest(name, cells)}")
    return transcript(folder, cell_result(folder, cell, folder.cell(cell), folder.state().corrections))


def transcript(folder: RunFolder, cell: CellResult) -> Transcript:
    if not cell.attempted:
        return Transcript(cell, [], [])
    task = folder.task(cell.task)
    told = [_told(title, attempt, task.repo) for title, attempt in _attempts(folder, cell.cell)]
    return Transcript(cell, list(_opening(folder.run.plan.arms[cell.arm].opening(task))), told)


def _attempts(folder: RunFolder, cell: Cell) -> Iterator[tuple[str, Attempt]]:
    for index, attempt in enumerate(reversed(folder.cell(cell).attempts)):
        if attempt.void:
            yield "An earlier void attempt" if index else "A void attempt", attempt
        else:
            yield "The attempt that the vote chose" if attempt.others else "The attempt", attempt
        for number, other in enumerate(attempt.others, 1):
            yield f"Other attempt {number} of the {'void ' * bool(attempt.void)}vote, not graded", other


def _opening(messages: Iterable[Message]) -> Iterator[Step]:
    *before, last = messages
    for message in before:
        calls = (_json(call.arguments) for call in message.calls)
        label = "system" if message.role == "system" else f"context: {message.role}"
        yield Step("told", label, text="\n".join(filter(None, [message.text, *calls])))
    yield Step("told", "issue", text=last.text)


def _told(title: str, attempt: Attempt, repo: Tree) -> Told:
    steps: list[Step] = []
    asked: list[ToolCall] = []
    calls = 0
    for event in attempt.events:
        if isinstance(event, Call):
            del asked[:1]
            calls += 1
            steps.append(_call(calls, event))
        elif isinstance(event, Change):
            if steps and steps[-1].label.endswith(" run"):
                changed = f"changed {', '.join(list(event.files)[:5])}{', ...' * (len(event.files) > 5)}"
                steps[-1].outcome = ", ".join(filter(None, [steps[-1].outcome, repr(changed)[1:-1]]))
        else:
            asked = list(event.message.calls)
            if event.message.text:
                at = None if event.afterwards else event.at
                steps.append(Step("said", event.message.role, text=event.message.text, at=at))
    steps += [
        Step("error", "not run", text=_json(call.arguments), outcome="past the limit") for call in asked
    ]
    notes = (*filter(None, [attempt.void]), *attempt.notes)
    return Told(title, notes, steps, display_diff(repo, attempt.final(repo)))


def _call(number: int, call: Call) -> Step:
    outcome = "error" if not call.ok else f"exit {call.status}" if call.status else ""
    given = call.arguments if isinstance(call.arguments, dict) else {}
    action = str(given.get("action", "")).strip().lower()
    label = f"{number} {action if action in _SHOWN else 'call'}"
    subject = str(given.get("command" if action == "run" else "path") or "")
    step = Step("call" if call.ok else "error", label, subject, "", call.output, outcome, call.at)
    if not call.ok:
        step.text = _json(call.arguments)
    elif action == "edit":
        step.kind, step.text = "edit", edit_diff(given["old"], given["new"])
    elif action == "write":
        step.text = given["content"]
    elif "\n" in subject or len(subject) > 200:
        step.text = subject
    elif rest := {key: value for key, value in given.items() if key not in {"action", *_SHOWN[action]}}:
        step.text = _json(rest)
    if "\n" in subject or len(subject) > 200:
        step.subject = subject.strip().partition("\n")[0][:200] + " ..."
    return step


def _json(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
