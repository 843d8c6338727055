"""The example agent as the command arm of a preregistered run."""

import shutil
from pathlib import Path

import pytest

from tests.support import ROOT, cli, cli_json
from tests.support.lab import Lab, fixing, ids
from tests.support.model_server import ModelServer

pytestmark = pytest.mark.slow


def test_an_edit_in_mid_run_stops_a_locked_run_until_it_is_undone(workdir, monkeypatch, bubblewrap):
    lab = Lab(workdir, monkeypatch)
    lab.taskset(ids(3))
    agent = Path(shutil.copy(ROOT / "examples/agent/agent.py", workdir))
    text = agent.read_text()

    def script(request):
        if len(server.requests) == 3:  # the second attempt has begun
            agent.write_text(text.replace("Fix the issue", "Mend the issue"))
        return fixing(request)

    with ModelServer(script) as server:
        lab.config(server.url, arms={"new": {"command": ["./agent.py"]}}, prereg={"control": "idle"})
        cli("runner", "prereg", "lock")
        stopped = cli_json("runner", "eval", "--jobs", 1, "--out", "run", status=3)
        assert (stopped["arms"]["new"]["solved"], stopped["arms"]["new"]["void"]) == (1, 2)
        assert "`agent.py` differs" in stopped["warnings"][0]
        assert "agent.py" in cli("runner", "resume", "run", status=4).stderr
        agent.write_text(text)
        assert cli_json("runner", "resume", "run")["arms"]["new"]["solved"] == 3
    assert not any("Mend the issue" in request.system for request in server.requests)
    cli("runner", "verify", "run")
