"""The record of an attempt: one log of events, each at its working time."""

from collections.abc import Iterable, Iterator
from functools import reduce
from typing import Annotated, Literal

from pydantic import Field, NonNegativeFloat, NonNegativeInt

from harness.records import Json, Record, Text
from harness.tree import Changes, Tree

Stop = Literal["finished", "calls", "time", "cost", "context", "refusal", "error"]


class ToolCall(Record):
    id: Text
    name: Text
    arguments: Json
    """An object; or the text as it came, if that was not JSON."""
    problem: str | None = None
    """Why it must not run, such as being cut off by the output limit."""


class Message(Record):
    """One turn of a conversation, in no provider's format."""

    role: Literal["system", "user", "assistant", "tool"]
    text: Text = ""
    calls: tuple[ToolCall, ...] = ()
    call_id: Text = ""
    ok: bool = True
    native: Json = None
    """What an assistant's provider needs sent back as it came: reasoning, signatures."""


class Usage(Record):
    """Tokens. `input` includes `cached` and `cache_written`; `output` includes reasoning."""

    input: NonNegativeInt = 0
    cached: NonNegativeInt = 0
    cache_written: NonNegativeInt = 0
    output: NonNegativeInt = 0

    @classmethod
    def total(cls, usages: Iterable["Usage"]) -> "Usage":
        listed = list(usages)
        return cls(**{name: sum(getattr(usage, name) for usage in listed) for name in cls.model_fields})


class Reply(Record):
    """What the agent's model said."""

    kind: Literal["reply"] = "reply"
    at: float = 0
    message: Message
    end: Literal["done", "continue", "refusal", "context"] = "done"
    """`continue`: the turn is unfinished although it holds no call."""
    usage: Usage | None = None
    cost: NonNegativeFloat | None = None
    model: Text | None = None
    """The name that the server gave."""
    waited: float = 0
    """Seconds spent on retries and in the provider's queue."""
    afterwards: bool = False
    """An outside agent handed this back when it ended, so `at` is not when it was said or paid for."""


class Call(Record):
    """One use of the tool."""

    kind: Literal["call"] = "call"
    at: float
    id: Text = ""
    arguments: Json
    ok: bool
    """The tool did as asked. A command that ran and failed is ok, with its exit code in `status`."""
    output: Text
    status: int | None = None


class Change(Record):
    """A new tree, as its difference from the one before. It follows the call that made it."""

    kind: Literal["tree"] = "tree"
    at: float
    files: Changes


Event = Annotated[Reply | Call | Change, Field(discriminator="kind")]


class Attempt(Record):
    events: tuple[Event, ...] = ()
    stop: Stop
    tree: str
    """The digest of the last tree, which is the one to grade."""
    seconds: float = 0
    waited: float = 0
    notes: tuple[Text, ...] = ()
    void: Text | None = None
    """Why the infrastructure failed. A void attempt is kept for its cost, and never graded."""
    fatal: bool = False
    others: tuple["Attempt", ...] = ()
    """In a vote, the attempts that lost."""

    @property
    def replies(self) -> list[Reply]:
        return [event for event in self.events if isinstance(event, Reply)]

    @property
    def calls(self) -> list[Call]:
        return [event for event in self.events if isinstance(event, Call)]

    @property
    def answer(self) -> str:
        """The agent's closing words."""
        return self.replies[-1].message.text if self.replies else ""

    def _paid(self) -> list[Reply]:
        return [reply for attempt in (self, *self.others) for reply in attempt.replies]

    @property
    def spent(self) -> float:
        """The part of the cost that is known."""
        return sum(reply.cost or 0 for reply in self._paid())

    @property
    def cost(self) -> float | None:
        paid = self._paid()
        return self.spent if paid and all(reply.cost is not None for reply in paid) else None

    @property
    def usage(self) -> Usage | None:
        known = [reply.usage for reply in self._paid() if reply.usage]
        return Usage.total(known) if known else None

    def history(self, repo: Tree) -> Iterator[tuple[Reply | Call | Change, Tree]]:
        """Each event, with the tree as it stood after it."""
        for event in self.events:
            if isinstance(event, Change):
                repo = repo.changed(event.files)
            yield event, repo

    def final(self, repo: Tree) -> Tree:
        return reduce(Tree.changed, (e.files for e in self.events if isinstance(e, Change)), repo)
