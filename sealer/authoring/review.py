"""Two models, each blind to the other, vote on whether a task's hidden tests are fair."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from harness import patches
from harness.console import Advance
from harness.errors import InputError, ProviderError
from harness.events import Message
from harness.files import write_atomic
from harness.models import ModelSpec
from harness.records import Record, digest, load_json
from harness.sandbox import SandboxSpec
from harness.syntax import looks_like_test
from harness.tree import File, Tree
from sealer.authoring import prompts
from sealer.authoring.chat import Chat, in_parallel, listing, opening
from sealer.source import REFERENCE, Source, TaskSet
from sealer.validate import validate

REPO_CHARACTERS = 300_000

_VERDICT = re.compile(r"^\W*verdict\W+(fair|unfair)\W*$", re.IGNORECASE | re.MULTILINE)


class Vote(Record):
    model: str
    vote: Literal["fair", "unfair", "abstained"]
    reason: str
    served: str | None = None
    """The name that the server gave its model."""


class TaskReview(Record):
    id: str
    status: Literal["passed", "failed", "incomplete"]
    problems: tuple[str, ...]
    """The validator's. An invalid task is shown to no model."""
    votes: tuple[Vote, ...]


class Review(Record):
    name: str
    labels: Literal["model-labelled"] = "model-labelled"
    models: tuple[str, ...]
    warnings: tuple[str, ...]
    tasks: tuple[TaskReview, ...]


def review(
    spec: SandboxSpec,
    taskset: TaskSet,
    models: Sequence[ModelSpec],
    ballots: Path,
    jobs: int = 4,
    advance: Advance | None = None,
) -> Review:
    """Votes are kept in `ballots` under the task's digest, so an edited task is voted on afresh."""
    if len(models) != 2:
        raise InputError("A review needs two models. Give --model twice.")
    if _bare(models[0].name) == _bare(models[1].name):
        raise InputError(f"{models[0].name} and {models[1].name} are one model. Name two different ones.")
    chats = [Chat(model) for model in models]

    def path(source: Source, chat: Chat) -> Path:
        return ballots / f"{digest([source.digest, chat.spec.name, prompts.REVIEW])}.json"

    def judge(source: Source) -> TaskReview:
        if problems := validate(spec, source).problems:
            return TaskReview(id=source.id, status="failed", problems=problems, votes=())
        votes: list[Vote] = []
        for chat in chats:
            stored = path(source, chat).exists()
            vote = load_json(path(source, chat), Vote) if stored else _vote(chat, source)
            same_server = models[0].endpoint.target == models[1].endpoint.target
            if votes and same_server and vote.served and vote.served == votes[0].served:
                why = f"the server answered with {vote.served} for both names. Name two different models."
                vote = Vote(model=vote.model, vote="abstained", reason=why)
            if vote.vote != "abstained" and not stored:
                write_atomic(path(source, chat), vote.model_dump_json())
            votes.append(vote)
        cast = {vote.vote for vote in votes}
        return TaskReview(
            id=source.id,
            status="failed" if "unfair" in cast else "incomplete" if "abstained" in cast else "passed",
            problems=(),
            votes=tuple(votes),
        )

    authors = {_bare(source.settings.author or "") for source in taskset.sources}
    return Review(
        name=taskset.settings.name,
        models=tuple(model.name for model in models),
        warnings=tuple(
            f"{m.name} is reviewing tasks that it wrote" for m in models if _bare(m.name) in authors
        ),
        tasks=tuple(in_parallel(judge, taskset.sources, jobs, advance, chats)),
    )


def _bare(name: str) -> str:
    """A model is the same one whichever provider serves it."""
    return name.rpartition("/")[2].casefold()


def _vote(chat: Chat, source: Source) -> Vote:
    messages, name, texts = opening(prompts.REVIEW, _dossier(source)), chat.spec.name, []
    for _ in range(2):
        try:
            reply = chat.ask(messages)
        except ProviderError as error:
            return Vote(model=name, vote="abstained", reason=str(error))
        text = reply.message.text
        texts.append(_VERDICT.sub("", text).strip())
        verdicts = {verdict.lower() for verdict in _VERDICT.findall(text)}
        if reply.end == "done" and len(verdicts) == 1:
            reason = "\n".join(texts).strip()
            return Vote(model=name, vote=verdicts.pop(), reason=reason, served=reply.model)
        messages += [
            Message(role="assistant", text=text or "(nothing)"),
            Message(role="user", text=prompts.NO_VERDICT),
        ]
    return Vote(model=name, vote="abstained", reason="its replies held no verdict")


def _dossier(source: Source) -> str:
    """No fix is shown: whatever it does would come to look implied."""
    touched = source.fixes[REFERENCE]

    def rank(path: str) -> tuple[bool, ...]:
        return path not in touched, "readme" not in path.lower(), looks_like_test(path), path[-3:] != ".py"

    shadowed = Tree().changed({path: source.repo.get(path) for path in source.hidden})
    hidden = [(f"hidden/{path}", file) for path, file in source.hidden.items() if path not in shadowed]
    if changes := patches.diff(shadowed, Tree().changed({p: source.hidden[p] for p in shadowed})):
        hidden.append(("hidden/(changes to the repo's own tests)", File(changes)))
    repo = [(f"repo/{path}", source.repo[path]) for path in sorted(sorted(source.repo), key=rank)]
    # Hidden code is never cut: a vote on tests that the model did not see would mean nothing.
    code = [(path, file) for path, file in hidden if path.endswith((".py", ")"))]
    return "\n".join(
        [
            f"=== FILE issue.md ===\n{source.issue}\n",
            listing(repo, REPO_CHARACTERS),
            listing(code, sum(len(file.data) for _, file in code)),
            listing([entry for entry in hidden if entry not in code], REPO_CHARACTERS // 3),
        ]
    )
