"""Attempts as trajectories in ATIF 1.8, the format that Harbor reads."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from harness.events import Attempt, Call, Message, Reply, ToolCall
from harness.tool import NAME
from runner.report import output
from runner.results.result import CellResult, Result
from runner.store import RunFolder

Json = dict[str, Any]
_SOURCES = {"system": "system", "user": "user", "assistant": "agent", "tool": "system"}


def write_trajectories(folder: RunFolder, result: Result, out: Path) -> None:
    """ARM/TASK/REPEAT.json, and REPEAT-other-N.json for the attempts that lost a vote."""
    for cell in result.cells:
        if cell.attempted and (attempt := folder.cell(cell.cell).attempt):
            for number, ballot in enumerate((attempt.model_copy(update={"others": ()}), *attempt.others)):
                name = f"{cell.cell}-other-{number}" if number else str(cell.cell)
                found = _trajectory(folder, cell, ballot, graded=not number)
                found["session_id"] = f"{result.run}/{name}"
                output.write(out / f"{name}.json", [json.dumps(found, indent=1), "\n"])


def _trajectory(folder: RunFolder, cell: CellResult, attempt: Attempt, graded: bool) -> Json:
    arm, steps = folder.run.plan.arms[cell.arm], _Steps()
    steps.opening(arm.opening(folder.task(cell.task)))
    for event in attempt.events:
        if isinstance(event, Reply):
            steps.reply(event)
        elif isinstance(event, Call):
            steps.call(event)
    usage = attempt.usage
    totals = {
        "total_prompt_tokens": usage and usage.input,
        "total_completion_tokens": usage and usage.output,
        "total_cached_tokens": usage and usage.cached,
        "total_cost_usd": attempt.cost,
        "total_steps": len(steps.made),
    }
    extra = {
        **cell.cell._asdict(),
        "marks": arm.marks,
        "stop": attempt.stop,
        "seconds": attempt.seconds,
        "tree": attempt.tree,
        "notes": attempt.notes,
        "verdict": cell.verdict.model_dump() if graded and cell.verdict else None,
    }
    return {
        "schema_version": "ATIF-v1.8",
        "agent": _known(name=cell.arm, version=folder.run.fixseal, model_name=arm.model and arm.model.name),
        "steps": steps.made,
        "final_metrics": _known(**totals),
        "extra": extra,
    }


class _Steps:
    """ATIF puts a call's result in the step of the call, and wants each id once."""

    def __init__(self) -> None:
        self.made: list[Json] = []
        self._ids: set[str] = set()
        self._unanswered: list[tuple[str, str]] = []
        """For the last step's calls: the id as it was given, and as it is written."""

    def opening(self, messages: Iterable[Message]) -> None:
        for message in messages:
            if message.role == "tool":
                self._answer([given for given, _ in self._unanswered].index(message.call_id), message.text)
            else:
                self._add(message)["extra"] = {"opening": True}

    def reply(self, reply: Reply) -> None:
        step, usage = self._add(reply.message), reply.usage
        metrics = _known(
            prompt_tokens=usage and usage.input,
            completion_tokens=usage and usage.output,
            cached_tokens=usage and usage.cached,
            cost_usd=reply.cost,
        )
        if step["source"] == "agent":
            step |= _known(metrics=metrics or None, model_name=reply.model)

    def call(self, call: Call) -> None:
        """The built-in loop runs a reply's calls in order. Another agent's call is a step of its own."""
        if not self._unanswered:
            self._add(
                Message(role="assistant", calls=(ToolCall(id=call.id, name=NAME, arguments=call.arguments),))
            )
        self._answer(0, call.output)

    def _add(self, message: Message) -> Json:
        step: Json = {
            "step_id": len(self.made) + 1,
            "source": _SOURCES[message.role],
            "message": message.text,
        }
        self._unanswered = []
        for call in message.calls:
            id = call.id
            while not id or id in self._ids:
                id = f"{id or 'call'}-{len(self._ids) + 1}"
            self._ids.add(id)
            self._unanswered.append((call.id, id))
            arguments = call.arguments if isinstance(call.arguments, dict) else {"unparsed": call.arguments}
            step.setdefault("tool_calls", []).append(
                {"tool_call_id": id, "function_name": call.name, "arguments": arguments}
            )
        self.made.append(step)
        return step

    def _answer(self, index: int, content: str) -> None:
        results = self.made[-1].setdefault("observation", {"results": []})["results"]
        results.append({"source_call_id": self._unanswered.pop(index)[1], "content": content})


def _known(**values: object) -> Json:
    return {key: value for key, value in values.items() if value is not None}
