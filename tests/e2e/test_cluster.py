"""Attempts on a real Dask scheduler with real worker processes, all on loopback."""

import json
import os
import re
import signal
import socket
import subprocess
import threading
from contextlib import ExitStack
from pathlib import Path

import pytest
from pytest import approx

import runner
from harness.errors import InputError
from tests.support import BIN, ROOT, checked, cli, cli_json
from tests.support.agents import function, program, write
from tests.support.lab import PATIENCE, PRICE, Lab, fixing, ids, started
from tests.support.model_server import ModelServer
from tests.support.processes import until

pytestmark = pytest.mark.slow
LOCAL = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class Cluster:
    def __init__(self, folder, stack):
        self.folder, self._stack, self.workers = folder, stack, []

    def start(self):
        file = self.folder / "scheduler.json"
        self.scheduler = self.spawn(
            "scheduler", [BIN / "dask", "scheduler", "--port", "0", "--scheduler-file", file, *LOCAL]
        )
        text = until(lambda: file.exists() and file.read_text().rstrip().endswith("}") and file.read_text())
        self.address = json.loads(text)["address"]
        return self

    def add_worker(self, threads=2, **env):
        """It has a home of its own, so no vault. Returns its address."""
        name = f"worker{len(self.workers)}"
        (self.folder / name).mkdir()
        (self.folder / name / "cache").symlink_to(Path(os.environ["FIXSEAL_HOME"], "cache"))
        command = [BIN / "dask", "worker", self.address, "--no-nanny", "--nthreads", str(threads), *LOCAL]
        self.workers.append(self.spawn(name, command, FIXSEAL_HOME=str(self.folder / name), **env))
        self.logged(name, "Registered to")
        return self.logged(name, r"Start worker at: +(\S+)")[1]

    def logged(self, name, pattern):
        return until(lambda: re.search(pattern, (self.folder / f"{name}.log").read_text()))

    def spawn(self, name, command, **env):
        log = self._stack.enter_context((self.folder / f"{name}.log").open("w"))
        env = os.environ | {"DASK_TEMPORARY_DIRECTORY": str(self.folder)} | env
        process = self._stack.enter_context(
            subprocess.Popen(command, stderr=log, env=env, cwd=self.folder, start_new_session=True)
        )
        self._stack.callback(lambda: process.poll() is None and os.killpg(process.pid, signal.SIGKILL))
        return process

    def eval(self, *flags):
        return "eval", *(flags or ["--bare"]), "--cluster", self.address, "--out", "run"


@pytest.fixture
def lab(workdir, default_kind, monkeypatch):
    lab = Lab(workdir, monkeypatch)
    lab.taskset(ids(2))
    return lab


@pytest.fixture
def unstarted(lab, tmp_path):
    with ExitStack() as stack:
        yield Cluster(tmp_path, stack)


@pytest.fixture
def cluster(unstarted):
    return unstarted.start()


def statuses(result):
    return [cell["status"] for cell in result["cells"]]


def another_version(folder):
    """For a worker's environment."""
    (folder / "old/fixseal-0.0.1.dist-info").mkdir(parents=True)
    (folder / "old/fixseal-0.0.1.dist-info/METADATA").write_text("Name: fixseal\nVersion: 0.0.1\n")
    return {"PYTHONPATH": str(folder / "old")}


def test_every_cell_gets_exactly_one_verdict_although_a_worker_is_killed(cluster, lab):
    for key in ("key-of-the-first", "key-of-the-second"):
        cluster.add_worker(MODEL_KEY=key)
    killed = threading.Event()

    def script(request):
        if request.turn == 1 and "first" in request.headers["authorization"] and not killed.is_set():
            killed.set()
            cluster.workers[0].kill()
        return fixing(request)

    with ModelServer(script) as server:
        lab.config(server.url, {"key_env": "MODEL_KEY"})
        result = cli_json("runner", *cluster.eval(), "-k", 6)
    assert killed.is_set()
    assert statuses(result) == ["solved"] * 12
    assert {request.headers["authorization"] for request in server.requests} == {
        "Bearer key-of-the-first",
        "Bearer key-of-the-second",
    }
    assert len(list(Path("run").glob("cells/*/*/*/verdict-*"))) == 12
    entries = cli_json("sealer", "ledger")["entries"]
    gradings = [entry["cell"] for entry in entries if entry["kind"] == "grading"]
    assert len(gradings) == len(set(gradings)) == 12
    assert [path.name for path in (cluster.folder / "worker1").iterdir()] == ["cache"]


def test_every_thread_of_every_worker_holds_an_attempt_at_once(cluster, lab):
    for _ in range(2):
        cluster.add_worker(threads=20)
    together = threading.Barrier(40)

    def script(request):
        if request.turn == 0:
            together.wait(PATIENCE)
        return fixing(request)

    with ModelServer(script) as server:
        lab.config(server.url)
        assert statuses(cli_json("runner", *cluster.eval(), "-k", 20)) == ["solved"] * 40


@pytest.mark.parametrize("lost, said", [("workers", "has had no worker"), ("scheduler", "was lost")])
def test_a_run_ends_when_its_cluster_is_gone_and_can_be_resumed(cluster, lab, lost, said):
    cluster.add_worker()
    back = threading.Event()

    def script(request):
        if not back.is_set():
            (cluster.scheduler if lost == "scheduler" else cluster.workers[0]).kill()
            back.wait()
        return fixing(request)

    with ModelServer(script) as server:
        lab.config(server.url)
        try:
            patience = {"DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": "2s"}
            result = cli_json("runner", *cluster.eval(), status=3, env=patience)
        finally:
            back.set()
        assert statuses(result) == ["void"] * 2
        assert said in result["warnings"][0] and cluster.address in result["warnings"][0]
        assert statuses(cli_json("runner", "resume", "run")) == ["solved"] * 2


def test_ctrl_c_stops_the_workers_attempts_and_keeps_what_they_spent(cluster, lab):
    cluster.add_worker(threads=1)
    stalled = threading.Event()

    def script(request):
        if request.turn == 1 and not stalled.is_set():
            stalled.set()
            server.closing.wait()
        return fixing(request)

    with ModelServer(script) as server:
        lab.config(server.url, {"price": PRICE})
        with started(*cluster.eval()) as process:
            assert stalled.wait(PATIENCE)
            process.send_signal(signal.SIGINT)
            said = process.communicate(timeout=PATIENCE)[1]
        assert process.returncode == 130 and "Traceback" not in said
        assert sorted((c.status, c.spent) for c in runner.read("run").cells) == [("void", 0), ("void", 0.1)]
        assert len(server.requests) == 2
        # The worker's only thread is free again, although its request was never answered.
        result = cli_json("runner", "resume", "run", "--cluster", cluster.address)
    assert (statuses(result), result["arms"]["bare"]["spent"]) == (["solved"] * 2, approx(0.5))


def test_a_worker_gets_no_hidden_test_and_no_fix_even_beside_the_controls(cluster, lab):
    spy = cluster.folder / "spy.py"
    spy.write_text(
        "import pickle, distributed\n"
        "class Spy(distributed.WorkerPlugin):\n"
        "    def transition(self, key, start, finish, **_):\n"
        "        if finish == 'executing':\n"
        "            with open(f'{key}.job', 'wb') as file:\n"
        "                pickle.dump(self.worker.state.tasks[key].run_spec, file)\n"
        "    def setup(self, worker):\n"
        "        self.worker = worker\n"
        "async def dask_setup(worker):\n"
        "    await worker.plugin_add(Spy(), name='spy')\n"
    )
    cluster.add_worker(DASK_DISTRIBUTED__WORKER__PRELOAD=repr([str(spy)]))
    with ModelServer(fixing) as server:
        lab.config(server.url)
        result = cli_json("runner", *cluster.eval("--bare", "--arm", "reference", "--arm", "tempting"))
    solved = {name: arm["solved"] for name, arm in result["arms"].items()}
    assert result["complete"] and solved == {"bare": 2, "reference": 2, "tempting": 0}
    jobs = [file.read_bytes() for file in cluster.folder.glob("*.job")]
    assert len(jobs) == 2
    assert all(b"a - b" in job and not re.search(rb"a \+ b|abs\(a\)|test_negative", job) for job in jobs)


def test_a_command_arm_runs_on_a_worker_with_the_workers_variables(cluster, lab, bubblewrap):
    cluster.add_worker(WHO="me")
    Path("agent.py").write_text(program(write(), then="print(os.environ['WHO'])"))
    lab.config(arms={"mine": {"command": ["python3", "agent.py"], "env": ["WHO"]}})
    assert statuses(cli_json("runner", *cluster.eval("--arm", "mine"))) == ["solved"] * 2


def test_a_cluster_that_cannot_work_is_refused_before_any_model_call(cluster, lab):
    def refusal():
        return cli("runner", *cluster.eval(), status=2, env={"MODEL_KEY": "the runner's"}).stderr

    with ModelServer(fixing) as server:
        lab.config(server.url, {"key_env": "MODEL_KEY"})
        assert "has no workers" in refusal()
        keyless = cluster.add_worker()
        assert re.search(f"{keyless} .*MODEL_KEY", refusal())
        old = cluster.add_worker(**another_version(cluster.folder))
        assert re.search(f"{old} .*fixseal 0.0.1", refusal())
        with pytest.raises(InputError, match="`mine` is a Python agent"):
            lab.run(options={"cluster": cluster.address}, mine=function(write()))
    assert not server.requests
    assert not Path("run").exists()


@pytest.mark.parametrize("scheme", ["htp", "tls"])
def test_an_address_that_cannot_be_used_is_refused_in_two_lines(lab, scheme):
    lab.config()
    with socket.create_server(("127.0.0.1", 0)) as silent:
        address = f"{scheme}://127.0.0.1:{silent.getsockname()[1]}"
        said = cli("runner", "eval", "--arm", "idle", "--cluster", address, status=2).stderr
    assert f"error: Cannot connect to a Dask scheduler at {address}" in said.splitlines()[-2]


def test_a_worker_that_joins_in_mid_run_is_checked_too(cluster, lab):
    cluster.add_worker(threads=1)
    late = []

    def script(request):
        if not late:
            late.append(cluster.add_worker(**another_version(cluster.folder)))
            cluster.workers[0].kill()
        return fixing(request)

    with ModelServer(script) as server:
        lab.config(server.url)
        result = cli_json("runner", *cluster.eval(), status=3)
    assert statuses(result) == ["void"] * 2
    assert re.search(f"{late[0]} .*fixseal 0.0.1", result["warnings"][0])


def test_the_commands_of_the_manual_start_a_cluster_that_admits_only_its_own(unstarted, lab, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    text = (ROOT / "docs/cluster.md").read_text().replace("8786", str(port))
    configure, commands = re.findall(r"```sh\n(.*?)```", text, re.DOTALL)
    scheduler, worker, evaluate = re.findall(r"^\w.*", commands, re.MULTILINE)
    own, stranger = (
        {"HOME": str(tmp_path / name), "HOST": "127.0.0.1", "PATH": f"{BIN}:{os.environ['PATH']}"}
        for name in ("own", "stranger")
    )
    for env in own, stranger:
        checked(["sh", "-ec", configure], env=os.environ | env)
    # The stranger trusts the cluster, so only the cluster can be the one that refuses.
    theirs = tmp_path / "stranger/.config/dask/fixseal.yaml"
    theirs.write_text(theirs.read_text().replace("/stranger/.config/", "/own/.config/", 1))
    unstarted.spawn("scheduler", ["sh", "-c", scheduler], **own)
    unstarted.spawn("worker", ["sh", "-c", worker], **own)
    unstarted.logged("worker", "Registered to")
    with ModelServer(fixing) as server:
        lab.config(server.url)
        assert "Cannot connect" in checked(["sh", "-c", evaluate], 2, env=os.environ | stranger).stderr
        done = checked(["sh", "-c", f"{evaluate} --json"], env=os.environ | own)
    assert statuses(json.loads(done.stdout)) == ["solved"] * 4
