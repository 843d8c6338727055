"""Fixtures for the Model seam: each wire format in turn, and attempts against a script."""

import pytest

from harness.agents.loop import Loop
from harness.attempt import Job, attempt
from harness.events import Message
from harness.models import ModelSpec, client
from harness.sandbox import SandboxSpec
from harness.tool import Budget
from tests.support import toy
from tests.support.model_server import ModelServer


@pytest.fixture(params=["chat", "messages", "responses"])
def wire(request):
    return request.param


@pytest.fixture
def brisk(monkeypatch):
    """The same number of tries, with shorter waits between them."""
    monkeypatch.setattr(client, "FIRST_BACKOFF", 0.0002)


@pytest.fixture
def run_at():
    """One attempt at the toy task. Its scripts run no command, so no sandbox is ever started."""

    def run_at(url, budget=None, cancel=None, name="openai/scripted", **settings):
        task = toy().task
        opening = (Message(role="system", text="Fix bugs."), Message(role="user", text=task.issue))
        agent = Loop(model=ModelSpec(name=name, base_url=url, **settings))
        job = Job(task, agent, opening, Budget(**budget or {}), SandboxSpec(kind="bubblewrap"))
        return attempt(job, cancel)

    return run_at


@pytest.fixture
def run(run_at):
    """The attempt that a script leads to, and the requests that it made."""

    def run(script, **settings):
        with ModelServer(script) as server:
            return run_at(server.url, **settings), server.requests

    return run
