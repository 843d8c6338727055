"""Lock, check, run and decide, with the real commands and a scripted model."""

import shutil
from pathlib import Path

import pytest

from tests.support import ROOT, cli, cli_json
from tests.support.lab import fixing, ids
from tests.support.model_server import ModelServer, Say

pytestmark = pytest.mark.slow
ARMS = {"new": {"extends": "seat", "cards": [{"trigger": "sums", "file": "card.md"}]}}
PLAN = {"control": "seat", "rule": "wins", "wins": 1}


def only_with_the_card(request):
    return fixing(request) if "Look first." in request.issue else Say("I give up.")


def test_nothing_runs_outside_the_lock_unless_it_is_labelled_exploratory(lab):
    lab.taskset(ids(2))
    Path("card.md").write_text("Look first.")
    with ModelServer(only_with_the_card) as server:
        lab.config(server.url, prereg=PLAN, arms=ARMS)
        assert "no lock" in cli("runner", "eval", status=4).stderr
        locked = cli_json("runner", "prereg", "lock", "runner.toml")
        assert "budget.calls: 40 -> 9" in cli("runner", "eval", "--calls", 9, status=4).stderr
        Path("card.md").write_text("Look first. Then think.")
        assert "Then think." in cli("runner", "prereg", "check", "runner.toml", status=4).stderr
        assert not server.requests and not Path("runs").exists()

        explored = cli("runner", "eval", "--explore", "--arm", "new", "--task", "t2").stdout
        assert "Exploratory" in explored and "Decision" not in explored

        assert "This is amendment 1" in cli("runner", "prereg", "lock").stdout
        result = cli_json("runner", "eval", "--jobs", 2)
    assert (result["exploratory"], list(result["arms"])) == (False, ["new", "seat"])
    assert (result["decision"]["outcome"], result["prereg"]["amended"][0]["hash"]) == ("KEEP", locked["hash"])


def test_next_runs_each_batch_once_the_last_said_continue(lab):
    lab.taskset(ids(1))
    lab.taskset(ids(1, first=2), "more")
    Path("card.md").write_text("Look first.")
    lab.config(prereg=PLAN | {"batches": ["set", "more"]}, arms=ARMS)
    with ModelServer(only_with_the_card) as server:
        flags = "--model", "openai/scripted", "--base-url", server.url
        assert "equal arms at 50% would reach KEEP 6." in cli("runner", "prereg", "lock", *flags).stderr
        first = cli("runner", "eval", *flags).stdout
        assert "CONTINUE after batch 1 of 2" in first and "runner next runs/" in first
        assert "KEEP after batch 2 of 2" in cli("runner", "next", "latest").stdout
    assert "is KEEP" in cli("runner", "next", "latest", status=2).stderr


def test_the_card_example_runs_from_lock_to_decision(lab):
    example = shutil.copytree(ROOT / "examples/card", Path("card"), ignore=shutil.ignore_patterns("*.lock"))
    card = (example / "cards/evidence-first.md").read_text().strip()
    env = {"FIXSEAL_MODEL": "openai/scripted"}
    with ModelServer(lambda _: Say("STATUS: not fixed")) as server:
        cli("runner", "prereg", "lock", example / "runner.toml", "--base-url", server.url, env=env)
        result = cli_json("runner", "eval", "-c", example / "runner.toml", "--base-url", server.url, env=env)
    assert (len(server.requests), sum(card in request.issue for request in server.requests)) == (48, 24)
    assert [(name, arm["failed"]) for name, arm in result["arms"].items()] == [("card", 24), ("seat", 24)]
    assert (result["decision"]["outcome"], result["decision"]["label"]) == ("REVERT", "not shown")
