"""An arm, with everything that its files said: an agent, and the opening messages that it gets."""

import re
from typing import Annotated, Any, Literal

from pydantic import Field

from harness import patches
from harness.agents import Agent
from harness.agents.command import Command
from harness.agents.function import Function
from harness.agents.loop import Loop
from harness.agents.replay import UNUSABLE_PATCH, HandIn, Replay
from harness.errors import InputError
from harness.events import Message
from harness.models import ModelSpec
from harness.records import Record, Text, digest
from harness.task import Task
from sealer.source import REFERENCE, Source

CONTROLS = ("reference", "tempting", "idle")


class Control(Record):
    """Replays the reference fix, a wrong fix, or nothing."""

    kind: Literal["control"] = "control"
    replays: Literal["reference", "tempting", "idle"]

    def agent(self, source: Source | None, repeat: int) -> Agent:
        if source is None or self.replays == "idle":
            return Replay({})
        names = [REFERENCE] if self.replays == "reference" else source.named("wrong")
        return Replay(source.fixes[names[(repeat - 1) % len(names)]] if names else {})


class Predictions(Record):
    """Patches made elsewhere: for each repeat, each task's patch."""

    kind: Literal["predictions"] = "predictions"
    patches: tuple[dict[str, Text], ...]

    def agent(self, task: Task, repeat: int) -> Agent:
        patch = self.patches[repeat - 1].get(task.id)
        if patch is None:
            return HandIn({}, "There is no prediction for this task.")
        try:
            return HandIn(task.repo.changes_to(patches.apply(task.repo, patch.encode())))
        except InputError as error:
            return HandIn({}, f"{UNUSABLE_PATCH}: {error}")


class Card(Record):
    name: str
    trigger: str
    text: str


class Arm(Record):
    agent: Annotated[Loop | Command | Function | Control | Predictions, Field(discriminator="kind")]
    system: str | None = None
    context: tuple[Message, ...] = ()
    cards: tuple[Card, ...] = ()
    vote: int = 1
    repeats: int = 1

    @property
    def model(self) -> ModelSpec | None:
        return self.agent.model if isinstance(self.agent, Loop | Command) else None

    @property
    def marks(self) -> tuple[str, ...]:
        """What every comparison must say of this arm, because it is not on equal terms."""
        kind = {"control": "control", "predictions": "unbudgeted", "function": "unconfined"}.get(
            self.agent.kind
        )
        return tuple(filter(None, [kind, f"vote of {self.vote}" if self.vote > 1 else None]))

    def fired(self, task: Task) -> list[Card]:
        return [card for card in self.cards if re.search(card.trigger, task.issue)]

    def opening(self, task: Task) -> tuple[Message, ...]:
        notes = [f"<note>\n{card.text}\n</note>" for card in self.fired(task)]
        system = [Message(role="system", text=self.system)] if self.system else []
        return (*system, *self.context, Message(role="user", text="\n\n".join([task.issue, *notes])))

    def pinned(self) -> "Arm":
        """For a run. A command's files are read in each attempt; all else is in the arm already."""
        if not isinstance(self.agent, Command):
            return self
        return self.model_copy(update={"agent": self.agent.pinned()})

    def agent_for(self, task: Task, repeat: int, source: Source | None) -> Agent:
        match self.agent:
            case Control():
                return self.agent.agent(source, repeat)
            case Predictions():
                return self.agent.agent(task, repeat)
        return self.agent

    def meaning(self) -> dict[str, Any]:
        """All that can change this arm's results, and nothing of where its files lie."""
        match self.agent:
            case Command():
                agent = {"kind": "command", **self.agent.meaning()}
            case Predictions():
                agent = {"kind": "predictions", "patches": digest(self.agent.patches)}
            case _:
                agent = self.agent.model_dump(mode="json", exclude_none=True)
        rest = self.model_dump(
            mode="json", exclude={"agent": True, "cards": {"__all__": {"name"}}}, exclude_none=True
        )
        return agent | rest
