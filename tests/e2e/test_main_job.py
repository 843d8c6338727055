"""Validate the shipped sets, evaluate seat against bare, and read the intervals."""

import re
import signal
import subprocess

import pytest

from harness.sandbox.runtime import PYTHON
from runner.plan import prompts
from sealer.source import SHIPPED, load_set
from tests.support import BIN, checked, cli, cli_json, toy, write_set
from tests.support.model_server import ModelServer, Raw, Say, steps
from tests.support.processes import running, until

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("name", "each_family", "lines"), [("fix6-v1", 2, (150, 400)), ("hard24-v1", 8, (300, 1000))]
)
def test_a_shipped_set_is_valid_and_its_hidden_tests_catch_nine_mutants_in_ten(
    workdir, default_kind, name, each_family, lines
):
    tasks = cli_json("sealer", "validate", name, "--mutants")["tasks"]
    assert [(task["id"], task["warnings"]) for task in tasks if task["warnings"]] == []
    assert (
        sum(task["mutants"]["caught"] for task in tasks)
        >= 0.9 * sum(task["mutants"]["total"] for task in tasks)
        > 0
    )

    sources = load_set(SHIPPED / name).sources
    assert sorted(s.settings.family for s in sources) == sorted(
        ["constraint", "diagnosis", "recovery"] * each_family
    )
    for source in sources:
        assert len(source.named("wrong")) >= 2 and source.named("right")
        assert (
            lines[0]
            <= sum(f.data.count(b"\n") for path, f in source.repo.items() if path.endswith(".py"))
            <= lines[1]
        )


def test_the_controls_get_the_same_verdicts_in_both_sandboxes(workdir, bubblewrap, docker):
    runs = [cli_json("runner", "eval", "--sandbox", kind) for kind in (bubblewrap, docker)]
    assert [run["provenance"]["grading_sandbox"] for run in runs] == ["bubblewrap", "docker"]
    first, second = ([(cell["arm"], cell["task"], cell["verdict"]) for cell in run["cells"]] for run in runs)
    assert first == second
    assert [arm["solved"] for arm in runs[0]["arms"].values()] == [6, 0, 0]


def test_a_fix_is_solved_although_the_agent_then_ran_out_of_calls_time_or_context(workdir, kind):
    def run(command):
        return Say(calls=[{"action": "run", "command": command}])

    overflow = Raw(400, {"error": {"code": "context_length_exceeded", "message": "too long"}})
    then = {"calls": run("true"), "time": run("sleep 50"), "context": overflow}

    def script(request):
        ending = re.search(r"\((\w+)\)", request.issue)[1]
        return then[ending] if request.turn else run("sed -i 's/a - b/a + b/' calc.py")

    write_set(workdir / "set", *map(toy, then))
    with ModelServer(script) as server:
        flags = "--model", "openai/scripted", "--base-url", server.url, "--calls", 3, "--seconds", 8
        result = cli_json("runner", "eval", "--bare", "--taskset", "set", "--sandbox", kind, *flags)
    assert {c["task"]: (c["stop"], c["status"]) for c in result["cells"]} == {s: (s, "solved") for s in then}


def test_seat_against_bare_ends_in_a_table_of_intervals(workdir, default_kind):
    """The script solves every task for the seat, and one for bare."""
    sources = load_set(SHIPPED / "fix6-v1").sources

    def script(request):
        source = next(source for source in sources if source.issue == request.issue)
        if request.turn or not (prompts.SEAT in request.system or source is sources[0]):
            return Say("Done.")
        fix = source.fixes["reference"]
        return Say(
            calls=[
                {"action": "write", "path": path, "content": file.data.decode()} for path, file in fix.items()
            ]
        )

    with ModelServer(script) as server:
        model = "--model", "anthropic/scripted", "--base-url", server.url
        output = re.sub(" +", " ", cli("runner", "eval", "--seat", "--bare", *model).stdout)
    assert "seat 6/6 100.0% [61.0, 100.0]" in output
    assert "bare 1/6 16.7% [3.0, 56.4]" in output
    assert "seat - bare +83.3 [+27.7, +97.0] 0.062" in output
    assert f"Attempts ran in {default_kind}, on Python {PYTHON}. Grading ran in {default_kind}" in output


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL], ids=["ctrl-c", "kill -9"])
def test_a_stopped_run_leaves_nothing_and_spares_the_run_beside_it(
    workdir, kind, tmp_path, monkeypatch, ending
):
    write_set(workdir / "set")
    scratch, marker = tmp_path / "scratch", f"9999.{abs(hash(tmp_path))}"
    scratch.mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))

    def beside(request):
        if request.turn == 1:  # its box is open, and holds a file that no tree does
            stopped.send_signal(ending)
            stopped.wait()
            until(lambda: not running(marker))
        commands = ["echo mine > /tmp/kept", "cat /tmp/kept"]
        return steps(*(Say(calls=[{"action": "run", "command": command}]) for command in commands))(request)

    def command(server):
        model = "--model", "openai/scripted", "--base-url", server.url
        return [BIN / "runner", "eval", "--bare", "--taskset", "set", "--sandbox", kind, *model]

    sleeper = ModelServer(steps(Say(calls=[{"action": "run", "command": f"sleep {marker}"}])))
    with (
        sleeper,
        ModelServer(beside) as other,
        subprocess.Popen(command(sleeper), stderr=subprocess.DEVNULL) as stopped,
    ):
        until(lambda: running(marker))
        checked(command(other))
    assert other.requests[-1].results[-1] == "mine\n[exit code 0]"
    assert list(scratch.iterdir()) == []
