"""Ctrl-C, resume, and input that is refused before any money is spent."""

import shlex
import signal
import threading
from pathlib import Path

import pytest
from pytest import approx

import runner
from harness.errors import InputError, MismatchError, NewerFormatError
from tests.support import cli, cli_json
from tests.support.lab import PATIENCE, PRICE, contents, fixing, ids, started, task_of
from tests.support.model_server import ModelServer, Raw

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM], ids=lambda stop: stop.name)
def test_ctrl_c_keeps_what_was_spent_and_prints_a_command_that_finishes_the_run(lab, stop):
    lab.taskset(ids(3))
    stalled = threading.Event()

    def script(request):
        if (task_of(request.issue), request.turn) == ("t2", 1) and not stalled.is_set():
            stalled.set()
            server.closing.wait()
        return fixing(request)

    with ModelServer(script) as server:
        lab.config(server.url, {"price": PRICE})
        with started("eval", "--bare", "--jobs", 1, "--out", "my run") as process:
            assert stalled.wait(PATIENCE)
            assert "Another process is writing" in cli("runner", "resume", "my run", status=2).stderr
            process.send_signal(stop)
            said = process.communicate(timeout=PATIENCE)[1]
        assert process.returncode == 130 and "Traceback" not in said
        cells = runner.read("my run").cells
        assert [(c.status, c.spent) for c in cells] == [("solved", approx(0.2)), ("void", 0.1), ("void", 0)]
        assert "was stopped" in cells[1].reason

        server.requests.clear()
        result = cli_json(*shlex.split(said.rpartition("Go on with: ")[2]))
    assert {task_of(request.issue) for request in server.requests} == {"t2", "t3"}
    assert (result["arms"]["bare"]["solved"], result["arms"]["bare"]["spent"]) == (3, approx(0.7))
    assert runner.verify("my run").problems == ()


def test_resume_refuses_a_change_of_meaning_and_accepts_a_change_of_place(lab, tmp_path):
    lab.taskset(ids(2))
    Path("seat.md").write_text("Be careful.")
    down = {"t2"}

    def script(request):
        return Raw(503, "busy", {"retry-after": 0}) if task_of(request.issue) in down else fixing(request)

    with ModelServer(script) as server:
        lab.config(server.url, arms={"seat": {"system": "seat.md"}})
        assert not runner.evaluate("seat", out="run").complete
        server.requests.clear()
        down.clear()
        for file, old, new, shown in (
            ("seat.md", "careful", "bold", "+Be bold."),
            ("runner.toml", "openai/scripted", "openai/other", "arms.seat.model.name"),
            ("set/t1/issue.md", "wrong sums", "bad sums", "set: t1"),
        ):
            text = Path(file).read_text()
            Path(file).write_text(text.replace(old, new))
            with pytest.raises(MismatchError) as refusal:
                runner.resume("run")
            assert shown in str(refusal.value)
            Path(file).write_text(text)
        assert "openai/other" in cli("runner", "resume", "run", "--model", "openai/other", status=4).stderr
        assert not server.requests

        Path("elsewhere").mkdir()
        Path("run").rename("elsewhere/renamed")
        result = cli_json("runner", "resume", "renamed", "--jobs", 1, cwd=tmp_path / "elsewhere")
    assert result["complete"] and [task_of(request.issue) for request in server.requests] == ["t2", "t2"]


def test_a_run_of_controls_resumes_after_its_set_has_moved(lab):
    lab.taskset(ids(1))
    lab.config()
    runner.evaluate("reference", out="run")
    for record in Path("run").glob("cells/*/*/*/*.json"):
        record.unlink()
    Path("set").rename("moved")
    assert cli_json("runner", "resume", "run", "--taskset", "moved")["arms"]["reference"]["solved"] == 1


def test_nothing_that_exists_is_overwritten(lab):
    lab.taskset(ids(1))
    with ModelServer(fixing) as server:
        lab.config(server.url)
        runner.evaluate("bare", out="run")
        before = contents(".")
        assert "runner resume run" in cli("runner", "eval", "--bare", "--out", "run", status=2).stderr
        for taken in ("set", "runner.toml", "."):
            with pytest.raises(InputError, match="never overwrites"):
                runner.evaluate("bare", out=taken)
    assert contents(".") == before and len(server.requests) == 2


BAD = [
    ({"repeats": 0}, "repeats"),
    ({"jobs": 0}, "jobs"),
    ({"calls": -1}, "calls"),
    ({"seconds": float("nan")}, "seconds"),
    ({"tasks": ["t9"]}, "no task `t9`"),
    ({"taskset": "fix6-v9"}, "fix6-v1"),
    ({"arms": ["baer"]}, "Did you mean `bare`"),
    ({"model": "scripted"}, "PROVIDER/NAME"),
    ({"arms": ["idle"], "base_url": "user:pass word@nowhere"}, "not a URL"),
    ({"sandbox": "none"}, "no sandbox `none`"),
    ({"config": "missing.toml"}, r"missing\.toml"),
    ({"max_cost": 5}, "needs a price"),
    ({"cost": 5}, "needs a price"),
    ({"vault": "set"}, "not a vault"),
    ({"out": "runner.toml/run"}, r"runner\.toml"),
    ({"repeat": 2}, "Did you mean `repeats`"),
]


def test_bad_input_is_refused_with_no_model_call_and_no_run_folder(lab):
    lab.taskset(ids(1))
    with ModelServer(fixing) as server:
        lab.config(server.url)
        for options, cause in BAD:
            with pytest.raises(InputError, match=cause):
                runner.evaluate(**options)
        Path("newer").mkdir()
        Path("newer/vault.json").write_text('{"format": 2}')
        with pytest.raises(NewerFormatError, match=r"vault\.json has format 2"):
            runner.evaluate(vault="newer")
        assert "needs a price" in cli("runner", "eval", "--max-cost", 5, status=2).stderr
        Path("set/t1/repo/calc.py").write_text("def add(a, b):\n    return a - b  # the patches are stale\n")
        assert cli("runner", "eval", status=1).stdout == ""
    assert not server.requests and not Path("runs").exists()


def test_a_model_arm_without_a_model_gets_a_line_to_copy(lab):
    said = cli("runner", "eval", "--seat", "--bare", status=2).stderr
    assert "runner eval --seat --bare --model" in said
    assert "no run under runs/" in cli("runner", "resume", "latest", status=2).stderr
