"""A model writes tasks, and the validator's findings go back to it. Only valid, new tasks are kept."""

import itertools
import random
import threading
from typing import Literal

from pydantic import PositiveInt

from harness.console import Advance
from harness.errors import InputError, ProviderError
from harness.events import Message
from harness.files import read_text
from harness.models import ModelSpec
from harness.records import Record, parse
from harness.sandbox import SandboxSpec
from harness.tree import Tree
from sealer.authoring import prompts
from sealer.authoring.chat import Chat, in_parallel, listing, opening
from sealer.authoring.edit import revised
from sealer.authoring.likeness import NEAR_COPY, Outline
from sealer.authoring.manuscript import Manuscript, files_of
from sealer.authoring.shelf import Shelf
from sealer.source import MAX_TASKS, SHIPPED, Source, TaskSettings
from sealer.validate import sandbox_for, validate

_EXAMPLE_CHARACTERS = 100_000
_TITLES = 100
_FINDINGS = 20


class Order(Record):
    model: ModelSpec
    family: str
    count: PositiveInt
    """How many tasks of this family by this model the set should hold in the end."""
    brief: str = ""
    harder_than: Source | None = None
    rounds: PositiveInt = 4
    """Replies for one task, the first included."""


class Written(Record):
    status: Literal["kept", "rejected", "void"]
    """`void`: the model's server failed."""
    id: str | None = None
    rounds: int
    findings: tuple[str, ...] = ()
    """A kept task's warnings, or why there is no task."""


class AuthorReport(Record):
    set: str
    wanted: int
    held: int
    tasks: tuple[Written, ...]
    """Of this call."""


def author(
    order: Order, shelf: Shelf, sandbox: str | None = None, jobs: int = 4, advance: Advance | None = None
) -> AuthorReport:
    """Hold one conversation for each task that the set still lacks."""
    if order.count > MAX_TASKS:
        raise InputError(f"A set holds at most {MAX_TASKS:,} tasks.")
    family = parse(TaskSettings, {"family": order.family}, "--family").family
    if family not in prompts.FAMILIES and not order.brief:
        raise InputError(f"Say what `{family}` means with --brief, or use {', '.join(prompts.FAMILIES)}.")
    chat, sources = Chat(order.model), shelf.sources()
    had = sum((s.settings.family, s.settings.author) == (family, order.model.name) for s in sources)
    written: list[Written] = []
    if had < order.count:
        spec = sandbox_for(shelf.settings, sandbox, shelf.folder)
        desk = _Desk(order.model_copy(update={"family": family}), chat, spec, shelf, sources)
        shuffled = random.sample(prompts.DOMAINS, len(prompts.DOMAINS))
        domains = list(itertools.islice(itertools.cycle(shuffled), order.count - had))
        written = in_parallel(desk.write, domains, jobs, advance, [chat])
    held = had + sum(task.status == "kept" for task in written)
    return AuthorReport(set=shelf.finish(), wanted=order.count, held=held, tasks=tuple(written))


class _Desk:
    def __init__(self, order: Order, chat: Chat, spec: SandboxSpec, shelf: Shelf, held: list[Source]) -> None:
        self._order, self._chat, self._spec, self._shelf = order, chat, spec, shelf
        self._lock = threading.Lock()
        self._held = held
        # The shipped tasks are public, so a model may know them.
        self._outlines = [
            (f"{task.parent.name}:{task.name}", Outline.of(read_text(issue), Tree.read(task / "repo")))
            for issue in SHIPPED.glob("*/*/issue.md")
            if ((task := issue.parent) / "repo").is_dir()
        ]
        for source in filter(None, (*held, order.harder_than)):
            self._outlines.append((source.id, Outline.of(source.issue, source.repo)))

    def write(self, domain: str) -> Written:
        messages, manuscript = opening(prompts.AUTHOR, self._request(domain)), Manuscript()
        for round in range(1, self._order.rounds + 1):
            try:
                reply = self._chat.ask(messages)
            except ProviderError as error:
                return Written(status="void", rounds=round - 1, findings=(str(error),))
            if reply.end == "refusal":
                return Written(status="rejected", rounds=round, findings=("the model refused",))
            findings = manuscript.take(reply.message.text, cut_off=reply.end != "done")
            if not findings:
                id, findings = self._submit(manuscript)
                if id:
                    return Written(status="kept", id=id, rounds=round, findings=tuple(findings))
            findings = findings[:_FINDINGS]
            revise = prompts.REVISE.format(findings="\n".join(f"- {finding}" for finding in findings))
            said = Message(role="assistant", text=reply.message.text or "(nothing)")
            messages += [said, Message(role="user", text=revise)]
        return Written(status="rejected", rounds=self._order.rounds, findings=tuple(findings))

    def _request(self, domain: str) -> str:
        order, runtime = self._order, self._spec.runtime
        packages = ", ".join(["the standard library", "pytest", *runtime.requirements])
        titles = [f"- {source.issue.partition(chr(10))[0][:120]}" for source in self._held[-_TITLES:]]
        parts = [
            f"Write a task of the family `{order.family}`. {prompts.FAMILIES.get(order.family, '')}",
            f"It runs on Python {runtime.python}, with only {packages}.",
            order.brief or f"Its domain is {domain}.",
        ]
        if titles:
            parts.append(
                "\n".join(["The set has these issues already. Write something unlike them.", *titles])
            )
        if order.harder_than:
            parts += [prompts.HARDER, listing(files_of(order.harder_than), _EXAMPLE_CHARACTERS)]
        return "\n\n".join(parts)

    def _submit(self, manuscript: Manuscript) -> tuple[str | None, list[str]]:
        """The id under which the task was kept, if it was; and what there is to say about it."""
        try:
            source = manuscript.source(self._order.family, self._order.model.name)
        except InputError as error:
            return None, [str(error)]
        outline = Outline.of(source.issue, source.repo)
        if copied := self._copied(outline):
            return None, copied
        report = validate(self._spec, source)
        if not report.valid:
            return None, [*report.problems, *report.warnings]
        with self._lock:
            if copied := self._copied(outline):  # of a task that was kept meanwhile
                return None, copied
            source = revised(source, id=self._free(source.id))
            self._shelf.add(source)
            self._held.append(source)
            self._outlines.append((source.id, outline))
        return source.id, list(report.warnings)

    def _copied(self, outline: Outline) -> list[str]:
        alike = (id for id, other in self._outlines if outline.likeness(other) >= NEAR_COPY)
        found = next(alike, None)
        return [f"it is a near-copy of {found}: write another task, not a variant"] if found else []

    def _free(self, id: str) -> str:
        choices = itertools.chain([id], (f"{id}-{number}" for number in itertools.count(2)))
        return next(name for name in choices if not self._shelf.holds(name))
