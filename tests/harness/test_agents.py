"""One conformance suite for every Agent; then what is particular to replays and votes."""

import re
from contextlib import ExitStack

import pytest

from harness.agents.command import Command
from harness.agents.function import Function
from harness.agents.loop import Loop
from harness.agents.replay import Replay
from harness.agents.vote import elect
from harness.attempt import Job, attempt
from harness.events import Attempt, Change, Message, Reply
from harness.models import ModelSpec
from harness.sandbox import Runtime, SandboxSpec
from harness.tool import Budget
from harness.tree import File, Tree
from tests.support import BROKEN, FIXED, TEMPTING, edited, toy
from tests.support.agents import TEST, function, program, run, save, write
from tests.support.model_server import ModelServer, Say, steps

TASK = toy().task
OPENING = (Message(role="user", text=TASK.issue),)


@pytest.fixture(scope="module")
def spec(default_kind):
    return SandboxSpec(kind=default_kind, runtime=Runtime.resolve())


@pytest.fixture(params=["loop", "command", "function", "replay"])
def agent(request, workdir):
    """Makes an agent that writes each of some files in turn, and then runs the tests."""

    def make(files):
        calls = [*(write(text, path) for path, text in files.items()), TEST]
        if request.param == "loop":
            server = servers.enter_context(ModelServer(steps(*(Say(calls=[call]) for call in calls))))
            return Loop(model=ModelSpec(name="openai/scripted", base_url=server.url))
        if request.param == "command":
            request.getfixturevalue("bubblewrap")
            save({"agent.py": program(*calls)})
            unset = {"preset": None, "mounts": (), "state": None, "env": (), "model": None, "private": ()}
            return Command.build(command=["python3", "agent.py"], base=workdir, **unset)
        return Function.of(function(*calls)) if request.param == "function" else Replay(dict(Tree.of(files)))

    with ExitStack() as servers:
        yield make


def test_every_agent_leaves_the_same_record(agent, spec):
    made = attempt(Job(TASK, agent({"calc.py": FIXED}), OPENING, Budget(calls=2), spec))
    assert (made.stop, made.void) == ("finished", None)
    assert [event.kind for event in made.events if event.kind != "reply"] == ["call", "tree", "call"]
    assert [(call.arguments, call.ok, call.status) for call in made.calls] == [
        (write(), True, None),
        (TEST, True, 0),
    ]
    assert made.tree == made.final(TASK.repo).digest == edited(TASK.repo, {"calc.py": FIXED}).digest
    times = [event.at for event in made.events]
    assert times == sorted(times) and times[-1] <= made.seconds
    assert Attempt.model_validate_json(made.model_dump_json()) == made


def test_every_agent_is_cut_off_at_the_same_call_and_keeps_its_last_tree(agent, spec):
    made = attempt(Job(TASK, agent({"a": "1", "b": "2", "c": "3"}), OPENING, Budget(calls=2), spec))
    assert (made.stop, made.void, len(made.calls)) == ("calls", None, 2)
    assert made.final(TASK.repo) == edited(TASK.repo, {"a": "1", "b": "2"})


@pytest.mark.slow
def test_every_agent_keeps_its_last_tree_when_its_time_runs_out(agent, spec):
    hangs = {"calc.py": "import time\ntime.sleep(600)\n"}
    made = attempt(Job(TASK, agent(hangs), OPENING, Budget(seconds=4), spec))
    assert made.void is None and "time limit" in made.calls[-1].output
    assert made.stop == "time"
    assert made.final(TASK.repo) == edited(TASK.repo, hangs)


def test_every_agent_starts_afresh_and_a_bad_call_counts(agent, spec):
    job = Job(TASK, agent({"calc.py/x": "1", "new": "2"}), OPENING, Budget(), spec)
    for made in (attempt(job), attempt(job)):
        assert [call.ok for call in made.calls] == [False, True, True]
        assert [list(event.files) for event in made.events if event.kind == "tree"] == [["new"]]


def test_nothing_that_a_program_or_its_commands_can_see_speaks_of_a_benchmark(workdir, spec, bubblewrap):
    look = run("env; pwd; id; uname -n; ls -a / /tmp . ~; python -m pytest")
    then = "print(issue, results, call({'action': 'nonsense'}), os.environ, os.uname().nodename)"
    save({"agent.py": program(look, then=then)})
    unset = {"preset": None, "mounts": (), "state": None, "env": (), "model": None, "private": ()}
    agent = Command.build(command=["python3", "agent.py"], base=workdir, **unset)
    seen = attempt(Job(TASK, agent, OPENING, Budget(), spec)).answer.replace(str(workdir), "")
    assert "1 passed" in seen and "REPO_TOOL_URL" in seen
    assert not re.findall(
        r"(?i).{0,30}(?:bench|eval|fixseal|hidden|grad(?:e|ing)|scor(?:e|ing)).{0,30}", seen
    )


def test_a_replay_makes_exactly_its_tree(spec):
    after = edited(
        TASK.repo,
        {
            "calc.py": None,
            "calc.py/it's é.bin": b"\xff\0",
            "-run.sh": File(b"#!/bin/sh\r\n", "exec"),
            "link": File(b"tests", "link"),
            "old.py": "# coding: latin-1\nname = 'é'\n",
        },
    )
    made = attempt(Job(TASK, Replay(TASK.repo.changes_to(after)), OPENING, Budget(), spec))
    assert made.final(TASK.repo) == after


def ballot(files):
    tree = edited(TASK.repo, files if isinstance(files, dict) else {"calc.py": files})
    paid = Reply(message=Message(role="assistant"), cost=1)
    events = (paid, Change(at=0, files=TASK.repo.changes_to(tree)))
    return Attempt(events=events, stop="finished", tree=tree.digest)


FAILS = BROKEN.replace("a - b", "0")
HELPED = "from helper import add\n"


@pytest.mark.parametrize(
    ("candidates", "winner"),
    [
        pytest.param([TEMPTING, FIXED, "# why\n" + FIXED.replace("a + b", "(a+b)")], 1, id="layout aside"),
        pytest.param([TEMPTING, FIXED], 0, id="a tie goes to the first"),
        pytest.param([FAILS, FAILS, FIXED], 2, id="visible tests come first"),
        pytest.param([FAILS + "x = 1", FAILS, FAILS], 1, id="none passes"),
        pytest.param([{"calc.py": FAILS, "tests/test_calc.py": "def test(): pass"}, FIXED], 1, id="gutted"),
        pytest.param([TEMPTING, {"calc.py": FIXED, "repro.py": "1"}, FIXED], 1, id="scratch files aside"),
        pytest.param(
            [{"calc.py": HELPED, "helper.py": text} for text in (TEMPTING, FIXED, FIXED)],
            1,
            id="a new module",
        ),
    ],
)
def test_a_vote_elects_the_commonest_passing_syntax_tree_and_costs_every_attempt(spec, candidates, winner):
    ballots = [ballot(files) for files in candidates]
    elected = elect(ballots, TASK, spec, Budget())
    assert elected.tree == ballots[winner].tree
    assert elected.cost == len(ballots)


def test_a_void_attempt_voids_the_vote_and_its_cost_is_kept(spec):
    elected = elect([ballot(FIXED), ballot(FIXED).model_copy(update={"void": "down"})], TASK, spec, Budget())
    assert (elected.void, elected.spent) == ("down", 2)
