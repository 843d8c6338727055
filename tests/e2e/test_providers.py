"""What a provider's trouble does to a whole run. The model is scripted."""

import base64
import json
from pathlib import Path

import pytest
from pytest import approx

import runner
from runner.report.terminal import result_text
from tests.support import cli
from tests.support.lab import PRICE, WRITE_FIX, Lab, contents, fixing, ids, task_of
from tests.support.model_server import ModelServer, Raw, Say, steps

pytestmark = pytest.mark.slow
OVERFLOW = Raw(400, {"error": {"code": "context_length_exceeded", "message": "too many tokens"}})


def error(status, message, **keys):
    return Raw(status, {"error": {"message": message, **keys}})


def test_an_outage_is_never_scored_as_wrong_answers(lab):
    def script(request):
        number = int(task_of(request.issue)[1:])
        if number > 8:
            return Raw(429, {"error": {"message": "slow down"}}, {"retry-after": 0})
        return fixing(request) if number <= 6 else Say("I give up.")

    lab.taskset(ids(10))
    with ModelServer(script) as server:
        lab.config(server.url)
        done = cli("runner", "eval", "--bare", "--out", "run", "--json", status=3)
    result = json.loads(done.stdout)
    expected = {"solved": 6, "failed": 2, "void": 2, "rate": 0.75, "low": 0.4093, "high": 0.9285}
    assert {key: result["arms"]["bare"][key] for key in expected} == approx(expected, abs=1e-4)
    assert (result["complete"], result["arms"]["bare"]["bounds"]) == (False, [0.6, 0.8])
    keys = ("arm", "task", "repeat", "status", "stop", "calls")
    cells = {tuple(cell[key] for key in keys) for cell in result["cells"]}
    assert {("bare", "t1", 1, "solved", "finished", 1), ("bare", "t9", 1, "void", "error", 0)} < cells
    assert "runner resume run" in done.stderr

    text = result_text(runner.read("run"))
    assert "6/8" in text and "6/10 to 8/10" in text and "HTTP 429" in text
    assert "intact, and incomplete" in cli("runner", "verify", "run", status=3).stdout


@pytest.mark.parametrize(
    ("refusal", "cause"),
    [
        (error(429, "You exceeded your quota", code="insufficient_quota"), "spend limit"),
        (error(402, "Payment required"), "spend limit"),
        (error(400, "Your credit balance is too low"), "spend limit"),
        (error(401, "Incorrect API key"), "The key was refused"),
        (OVERFLOW, "opening messages do not fit"),
    ],
    ids=["quota", "402", "billing", "key", "context"],
)
def test_a_fault_that_every_cell_would_meet_stops_the_run_at_once(lab, refusal, cause):
    lab.taskset(ids(3))
    with ModelServer(
        lambda request: fixing(request) if task_of(request.issue) == "t1" else refusal
    ) as server:
        lab.config(server.url)
        result = runner.evaluate("bare", out="run", jobs=1)
        assert [task_of(request.issue) for request in server.requests] == ["t1", "t1", "t2"]
        assert [cell.status for cell in result.cells] == ["solved", "void", "void"]
        assert "stopped early" in result.warnings[0] and cause in result.warnings[0]
        server.script = fixing
        assert runner.resume("run").arms["bare"].solved == 3
    assert len(server.requests) == 7


def test_an_overflow_after_a_correct_edit_is_graded_and_not_retried(lab):
    lab.taskset(ids(1))
    with ModelServer(steps(Say(calls=[WRITE_FIX]), OVERFLOW)) as server:
        lab.config(server.url)
        [cell] = runner.evaluate("bare").cells
    assert (cell.status, cell.stop, len(server.requests)) == ("solved", "context", 2)


def test_a_wait_that_the_provider_asks_for_is_shown_and_not_charged(lab):
    def script(request):
        return Raw(429, "slow down", {"retry-after": 3}) if len(server.requests) == 1 else fixing(request)

    lab.taskset(ids(1))
    with ModelServer(script) as server:
        lab.config(server.url)
        result = runner.evaluate("bare", seconds=2)
    assert result.cells[0].status == "solved" and result.cells[0].waited >= 3
    assert f"waited {result.arms['bare'].waited:.1f} s" in result_text(result)


def test_a_cost_of_nothing_is_not_an_unknown_cost(lab):
    lab.taskset(ids(1))
    models = {
        "free": {"price": {"input": 0, "output": 0}},
        "unpriced": {},
        "silent": {"name": "openai/silent", "price": PRICE},
    }
    with ModelServer(
        lambda request: Say("No.", usage=None) if request.model == "silent" else Say("No.")
    ) as server:
        lab.config(server.url, arms={name: {"model": model} for name, model in models.items()})
        result = runner.evaluate()
    assert {name: arm.cost for name, arm in result.arms.items()} == {
        "free": 0,
        "unpriced": None,
        "silent": None,
    }
    rows = [line.split() for line in result_text(result).splitlines()]
    assert [next(row[-1] for row in rows if row[:1] == [name]) for name in models] == [
        "0",
        "unknown",
        "unknown",
    ]


@pytest.mark.parametrize("given", ["file", "flag"])
def test_no_credential_reaches_a_run_a_lock_the_ledger_or_the_terminal(workdir, monkeypatch, given):
    lab = Lab(workdir, monkeypatch)
    lab.taskset(ids(1))
    key, password, token = "sk-key-0123456789abcdef", "password-0123456789", "token-0123456789abc"
    monkeypatch.setenv("OPENAI_API_KEY", key)

    def script(request):
        echo = f"{request.path} {request.headers['authorization']} {key} {password}"
        return error(401, f"Refused: {echo}") if request.turn else Say(echo, [WRITE_FIX])

    with ModelServer(script) as server:
        url = server.url.replace("//", f"//someone:{password}@") + f"?key={token}"
        lab.config(url if given == "file" else None, prereg={"treatment": "seat", "control": "bare"})
        flags = ["--model", "openai/scripted", "--base-url", url] if given == "flag" else []
        printed = [cli("runner", "prereg", "lock", *flags), cli("runner", "eval", *flags, "--json", status=3)]
        server.script = fixing
        assert runner.resume(base_url=url if flags else None).complete
    login = base64.b64encode(f"someone:{password}".encode()).decode()
    assert all(login in r.headers["authorization"] and token in r.path for r in server.requests)

    stored = contents("runs") | contents("../home/vault") | {"lock": Path("runner.lock").read_bytes()}
    stored["terminal"] = "".join(done.stdout + done.stderr for done in printed).encode()
    assert any(str(path).endswith("ledger.jsonl") for path in stored) and b"Refused" in stored["terminal"]
    secrets = [secret.encode() for secret in (key, password, token, login)]
    assert [path for path, data in stored.items() if any(secret in data for secret in secrets)] == []
