"""Attempts on a real Dask scheduler with two worker processes, all on loopback."""

import json
import os
import subprocess
import threading
from contextlib import ExitStack
from pathlib import Path

import pytest

from tests.support import BIN, FIXED, cli, cli_json, toy, write_set
from tests.support.model_server import ModelServer, Say
from tests.support.processes import until

pytestmark = pytest.mark.slow
LOCAL = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class Cluster:
    def __init__(self, folder, stack):
        self.folder, self.stack, self.workers = folder, stack, []
        file = folder / "scheduler.json"
        self._start("scheduler", "scheduler", "--port", "0", "--scheduler-file", file)
        self.address = json.loads(
            until(lambda: file.exists() and file.read_text().rstrip().endswith("}") and file.read_text())
        )["address"]

    def add_worker(self, **env):
        """It has a home of its own, so no vault."""
        name = f"worker{len(self.workers)}"
        (self.folder / name).mkdir()
        (self.folder / name / "cache").symlink_to(Path(os.environ["FIXSEAL_HOME"], "cache"))
        env["FIXSEAL_HOME"] = str(self.folder / name)
        self.workers.append(
            self._start(name, "worker", self.address, "--no-nanny", "--nthreads", "2", env=env)
        )
        until(lambda: "Registered to" in (self.folder / f"{name}.log").read_text())

    def _start(self, name, *arguments, env=None):
        log = self.stack.enter_context((self.folder / f"{name}.log").open("w"))
        environment = os.environ | {"DASK_TEMPORARY_DIRECTORY": str(self.folder)} | (env or {})
        command = [BIN / "dask", *arguments, *LOCAL]
        process = self.stack.enter_context(
            subprocess.Popen(command, stderr=log, env=environment, cwd=self.folder)
        )
        self.stack.callback(process.kill)
        return process


@pytest.fixture
def cluster(workdir, default_kind, tmp_path):
    write_set(workdir / "set", toy("one"), toy("two"))
    with ExitStack() as stack:
        yield Cluster(tmp_path, stack)


def flags(cluster, server):
    Path("runner.toml").write_text(
        f'[model]\nname = "openai/scripted"\nbase_url = "{server.url}"\nkey_env = "MODEL_KEY"'
    )
    return "eval", "--bare", "--taskset", "set", "--cluster", cluster.address, "--out", "run"


def test_every_cell_gets_exactly_one_verdict_although_a_worker_is_killed(cluster):
    for key in ("key-of-the-first", "key-of-the-second"):
        cluster.add_worker(MODEL_KEY=key)
    killed = threading.Event()

    def script(request):
        if request.turn == 1 and "first" in request.headers["authorization"] and not killed.is_set():
            killed.set()
            cluster.workers[0].kill()
        calls = [
            {"action": "write", "path": "calc.py", "content": FIXED},
            {"action": "run", "command": "pytest -q"},
        ]
        return Say(calls=calls) if request.turn == 0 else Say("Done.")

    with ModelServer(script) as server:
        result = cli_json("runner", *flags(cluster, server), "-k", 6)
    assert killed.is_set()
    assert [cell["status"] for cell in result["cells"]] == ["solved"] * 12
    assert {request.headers["authorization"] for request in server.requests} == {
        "Bearer key-of-the-first",
        "Bearer key-of-the-second",
    }
    assert len(list(Path("run").glob("cells/*/*/*/verdict-*"))) == 12
    gradings = [
        entry["cell"] for entry in cli_json("sealer", "ledger")["entries"] if entry["kind"] == "grading"
    ]
    assert len(gradings) == len(set(gradings)) == 12
    assert [path.name for path in (cluster.folder / "worker1").iterdir()] == ["cache"]


def test_a_cluster_that_cannot_work_is_refused_before_any_model_call(cluster):
    with ModelServer(lambda request: Say("Done.")) as server:
        assert "has no workers" in cli("runner", *flags(cluster, server), status=2).stderr
        cluster.add_worker()
        assert (
            "MODEL_KEY"
            in cli("runner", *flags(cluster, server), status=2, env={"MODEL_KEY": "the runner's"}).stderr
        )
    assert not server.requests
    assert not Path("run").exists()
