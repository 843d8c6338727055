"""The Python API: a user's function or class as an agent, and the typed result."""

import functools
import runpy
import subprocess
import sys
import threading

import pytest

import runner
from harness.agents.function import Function
from harness.errors import InputError, MismatchError
from runner.report.terminal import result_text
from runner.store import RunFolder
from tests.support import FIXED, ROOT, toy, write_set
from tests.support.agents import LIST, function, save, write


@pytest.fixture
def evaluate(workdir, default_kind):
    return functools.partial(runner.evaluate, taskset=write_set(workdir / "toy"), quiet=True)


def outcomes(result):
    return {cell.arm: (cell.status, cell.stop, cell.calls) for cell in result.cells}


def test_every_public_name_imports_and_is_documented():
    names = {}
    exec("from runner import *", names)
    manual = (ROOT / "docs/python-api.md").read_text()
    assert sorted(names.keys() - {"__builtins__"}) == dir(runner) == sorted(runner._HOMES)
    assert [name for name in runner.__all__ if f"`{name}" not in manual] == []
    assert not hasattr(runner, "nothing")


def test_functions_classes_and_coroutines_are_agents(evaluate):
    class Fixer:
        def __init__(self):
            self.used = False

        def run(self, issue, repo):
            assert not self.used and issue == toy().issue
            self.used = True
            repo.record("Thinking.", runner.Usage(input=7, output=2), cost=0.25)
            repo.call(action="write", path="calc.py", content=FIXED)
            return "Done."

    async def coroutine(issue, repo):
        repo.call(write())

    result = evaluate(
        "idle", agents={"class": Fixer, "plain": function(write()), "async": coroutine}, repeats=2
    )
    assert isinstance(result, runner.Result) and isinstance(result.cells[0], runner.CellResult)
    assert {name: arm.solved for name, arm in result.arms.items()} == {
        "class": 2,
        "plain": 2,
        "async": 2,
        "idle": 0,
    }
    assert (result.arms["class"].cost, result.arms["class"].usage.input) == (0.25, 14)
    assert result.arms["plain"].cost is None
    assert result.comparisons[0].marks == ("class: unconfined", "plain: unconfined")
    assert "unconfined" in result_text(result)
    assert runner.read(result.folder) == result
    assert runner.verify(result.folder).ok


def test_an_agent_that_hangs_crashes_or_overspends_is_graded_on_its_last_tree(evaluate, monkeypatch):
    monkeypatch.setenv("MY_API_KEY", key := "made-up-key-123456")
    released, refused = threading.Event(), threading.Event()

    def hangs(issue, repo):
        repo.call(write())
        released.wait()
        try:
            repo.call(write("too late"))
        except BaseException:
            refused.set()

    def crashes(issue, repo):
        repo.call(write())
        raise ValueError(f"bad key {key}")

    def swallows(issue, repo):
        while True:
            try:
                repo.call(write())
            except Exception:
                continue

    def spends(issue, repo):
        while True:
            repo.record(cost=0.4)

    agents = {agent.__name__: agent for agent in (hangs, crashes, swallows, spends)}
    result = evaluate(agents=agents, calls=3, seconds=2, cost=1)
    released.set()
    assert outcomes(result) == {
        "hangs": ("solved", "time", 1),
        "crashes": ("solved", "error", 1),
        "swallows": ("solved", "calls", 3),
        "spends": ("failed", "cost", 0),
    }
    assert refused.wait(60)
    assert result.arms["spends"].spent == pytest.approx(1.2)
    (note,) = RunFolder.open(result.folder).cell(result.cells[1].cell).attempt.notes
    assert "ValueError('bad key [MY_API_KEY]') at test_api.py:" in note


def test_resume_makes_only_the_void_attempts_again(evaluate):
    made, down = [], True

    def flaky(issue, repo):
        repo.call(LIST)
        if down:
            raise runner.ProviderError("The model is down.")
        repo.call(write())

    def early(issue, repo):
        assert not down

    agents = {"steady": lambda issue, repo: made.append(repo.call(write())), "flaky": flaky, "early": early}
    first = evaluate(agents=agents)
    assert [cell.status for cell in first.cells] == ["solved", "void", "void"] and not first.complete
    assert "before its first call" in first.cells[2].reason
    down = False
    with pytest.raises(InputError, match="is a Python agent"):
        runner.resume(first.folder, quiet=True)
    with pytest.raises(MismatchError, match="flaky"):
        runner.resume(first.folder, agents | {"flaky": function(write())}, quiet=True)
    second = runner.resume(first.folder, agents, quiet=True)
    assert [cell.status for cell in second.cells] == ["solved", "solved", "failed"] and len(made) == 1


def test_an_agents_identity_follows_its_code_and_not_how_it_is_started(workdir):
    script = 'def agent(issue, repo, n=0):\n    return 1\nif __name__ == "__main__":\n    evaluate()\n'

    def identity(text, wrap=lambda agent: agent):
        save({"mine.py": text})
        return Function.of(wrap(runpy.run_path("mine.py")["agent"])).model_dump()

    same = [script.replace("evaluate", "resume"), "\ufeff# mine\n" + script.replace("\n", "\r\n")]
    assert [identity(text) for text in same] == [identity(script)] * 2
    assert identity(script, functools.partial) == identity(script) != identity(script.replace("1", "2"))


@pytest.mark.parametrize(
    ("given", "said"),
    [
        *(({"agents": {"a": bad}}, "is not an agent") for bad in ("text", lambda issue: 1, object, range)),
        ({"agents": {"../a": function()}}, "is not a name"),
        ({"repeat": 2}, "Did you mean `repeats`"),
    ],
)
def test_a_wrong_argument_is_refused_before_a_run_starts(evaluate, workdir, given, said):
    with pytest.raises(runner.FixsealError, match=said):
        evaluate(**given)
    assert not (workdir / "runs").exists()


@pytest.mark.slow
def test_the_example_runs(workdir, default_kind):
    write_set(workdir / "toy", toy(issue="In calc.py, `assert add(2, 3) == 5` fails."), toy("vague"))
    command = [sys.executable, ROOT / "examples/python_agent.py", "toy"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert done.stdout.splitlines() == [
        "flip: solved 1 of 2, failures {'no_change': 1}",
        "idle: solved 0 of 2, failures {'no_change': 2}",
    ], done.stderr
