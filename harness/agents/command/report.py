"""Turn what a program handed back into the attempt's replies."""

import json
from typing import Annotated, Literal

from pydantic import Field, field_validator

from harness.agents.command.process import Ending
from harness.agents.command.scrub import Scrubber
from harness.errors import InputError
from harness.events import Message, Reply, Usage
from harness.models import ModelSpec
from harness.records import Record, Text, parse
from harness.tool import Tool

_ABSURD = 10**12
_MAX_ANSWER_CHARACTERS = 50_000  # less than is kept of stdout, even at four bytes each


class Turn(Record):
    role: Literal["system", "user", "assistant", "tool"] = "assistant"
    text: Text


class Report(Record):
    """The file at REPO_REPORT_FILE."""

    usage: Usage | None = None
    cost: Annotated[float, Field(ge=0, le=_ABSURD)] | None = None
    model: Text | None = None
    stop: Literal["context", "refusal", "error"] | None = None
    transcript: Annotated[tuple[Turn, ...], Field(max_length=10_000)] = ()

    @field_validator("usage")
    @classmethod
    def _countable(cls, usage: Usage | None) -> Usage | None:
        if usage and max(usage.model_dump().values()) > _ABSURD:
            raise ValueError("no attempt uses that many tokens")
        return usage


def record(ending: Ending, tool: Tool, scrubber: Scrubber, model: ModelSpec | None) -> Report:
    """Log the transcript, and then the answer with the tokens and cost of the whole attempt."""
    report = Report()
    try:
        report = _read(ending)
    except InputError as error:
        tool.note(scrubber.tail(str(error), 500))
    cost = model.price.of(report.usage) if model and model.price and report.usage else report.cost
    said = [Message(role=turn.role, text=scrubber.text(turn.text)) for turn in report.transcript]
    answer = Message(role="assistant", text=scrubber.tail(ending.stdout, _MAX_ANSWER_CHARACTERS))
    for message in said[:-1] if said[-1:] == [answer] else said:
        tool.record(Reply(message=message, cost=None if cost is None else 0, afterwards=True))
    name = report.model and scrubber.text(report.model)
    tool.record(Reply(message=answer, usage=report.usage, cost=cost, model=name, afterwards=True))
    return report


def _read(ending: Ending) -> Report:
    where = "The agent's report was ignored"
    if ending.report_problem:
        raise InputError(f"{where}: {ending.report_problem}")
    try:
        return parse(Report, json.loads(ending.report or "{}"), where)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{where}: not valid JSON: {error}") from None
