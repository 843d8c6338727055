"""Whole evaluations against a sealed host: a real sshd, real accounts, and a scripted model."""

import json
import os
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from types import SimpleNamespace

import pytest

from sealer.vault import open_vault
from tests.support import FIXED, ROOT, TEMPTING, cli, cli_json, write_set
from tests.support.model_server import ModelServer, Say, steps
from tests.support.sealed_host import (
    MARKER,
    grading,
    marked,
    need_sshd,
    opening,
    sealed_host,
    sealed_vault,
    sealing,
    wait_until,
)
from tests.support.sshd import Sshd, new_key, public

pytestmark = pytest.mark.slow

VERDICTS = {("add", "solved"), ("sum", "failed")}


def model(before="", looks=()):
    """It fixes `add`, and is tempted on `sum`. `before` is put at the top of both fixes."""

    def script(request):
        code = before + (FIXED if "(add)" in request.issue else TEMPTING)
        calls = [{"action": "run", "command": command} for command in looks]
        return steps(Say(calls=[*calls, {"action": "write", "path": "calc.py", "content": code}]))(request)

    return script


def verdicts(result):
    return {(cell["task"], cell["status"]) for cell in result["cells"]}


@pytest.fixture
def host(workdir, tmp_path, monkeypatch, default_kind):
    with sealed_host(tmp_path / "sshd", sealed_vault(tmp_path / "vault")) as host:
        monkeypatch.setenv("FIXSEAL_SSH_COMMAND", host.runner)
        yield host


def evaluate(host, server, out="run", repeats=2, status=0):
    flags = "--model", "openai/scripted", "--base-url", server.url, "--vault", host.address, "--out", out
    return cli_json("runner", "eval", "--bare", "--taskset", "toy", "-k", repeats, *flags, status=status)


def gradings(host):
    return [
        e for e in cli_json("sealer", "ledger", "--vault", host.vault)["entries"] if e["kind"] == "grading"
    ]


def test_two_runners_use_one_vault_at_once(host):
    both = threading.Barrier(8)

    def script(request):
        both.wait(300)  # every cell of both runs is under way
        return model()(request)

    with ModelServer(script) as server, ThreadPoolExecutor(2) as pool:
        results = list(pool.map(lambda out: evaluate(host, server, out), "ab"))
    assert [verdicts(result) for result in results] == [VERDICTS, VERDICTS]
    assert host.sshd.logins == 2
    assert len({(entry["run"], entry["cell"]) for entry in gradings(host)}) == len(gradings(host)) == 8
    assert sorted(result["provenance"]["uses"]["add"]["runs"] for result in results) == [0, 1]
    assert [cli_json("runner", "verify", out)["ledger"] for out in "ab"] == ["checked", "checked"]


@pytest.mark.parametrize("mishap", ["kill_workers", "drop_connections"])
def test_a_mishap_in_mid_run_changes_no_verdict_and_loses_no_attempt(host, mishap):
    ledger, quick = host.vault / "ledger.jsonl", threading.Semaphore()

    def script(request):
        """One fix is quick to grade. The others are still being graded when its verdict is in."""
        fast = request.turn == 0 and quick.acquire(blocking=False)
        return model("" if fast else "import time\ntime.sleep(5)\n")(request)

    with ModelServer(script) as server, ThreadPoolExecutor(1) as pool:
        running = pool.submit(evaluate, host, server)
        wait_until(lambda: running.done() or '"grading"' in ledger.read_text())
        assert ledger.read_text().count('"grading"') < 4
        assert getattr(host.sshd, mishap)()
        result = running.result()
    assert verdicts(result) == VERDICTS
    assert (len(server.requests), host.sshd.logins) == (4 * 2, 2)
    assert [entry["purpose"] for entry in gradings(host)] == ["cell"] * 4
    assert cli_json("runner", "verify", "run")["ledger"] == "checked"


def test_attempts_made_while_the_host_is_down_are_graded_on_resume_with_no_model(host):
    down = threading.Barrier(2, action=host.sshd.stop)

    def script(request):
        down.wait(300)
        return model()(request)

    with ModelServer(script) as server:
        result = evaluate(host, server, repeats=1, status=3)
    assert verdicts(result) == {("add", "void"), ("sum", "void")}
    host.sshd.start()
    assert verdicts(cli_json("runner", "resume", "run")) == VERDICTS


def test_a_folder_is_graded_on_the_host_only_once_its_owner_has_sealed_it(host, workdir):
    tasks, owner = write_set(workdir / "tasks", marked()), {"FIXSEAL_SSH_COMMAND": host.owner}
    grade = "sealer", "grade", tasks, "add", "--worktree", tasks / "add/repo", "--vault", host.address
    refusal = cli(*grade, status=2).stderr
    assert "does not hold the set" in refusal and f"--vault {host.address}`" in refusal
    assert (
        "Sealed toy@2"
        in cli("sealer", "seal", tasks, "--vault", f"{host.address}{host.vault}", env=owner).stdout
    )
    assert MARKER not in cli(*grade, "--details", status=1).stdout
    assert [entry["set"] for entry in gradings(host)] == ["toy@2"]


def test_a_vault_whose_name_needs_quoting_is_served(host, workdir):
    vault, key = sealed_vault(workdir / 'it\'s "a\\" $HOME `vault`'), new_key(workdir / "key")
    host.sshd.authorize(
        cli("sealer", "authorize", "key.pub", "--vault", vault, env={"HOME": str(workdir)}).stdout
    )
    found = cli_json(
        "sealer", "sets", "--vault", host.address, env={"FIXSEAL_SSH_COMMAND": host.sshd.client(key)}
    )
    assert [info["name"] for info in found["sets"]] == ["toy"]


def test_the_host_chooses_the_sandbox_of_its_gradings(host, workdir, monkeypatch, docker):
    key, flags = new_key(workdir / "key"), ("--vault", host.vault, "--sandbox", "docker")
    host.sshd.authorize(cli("sealer", "authorize", "key.pub", *flags, env={"HOME": str(workdir)}).stdout)
    monkeypatch.setenv("FIXSEAL_SSH_COMMAND", host.sshd.client(key))
    with closing(open_vault(host.address, "bubblewrap")) as vault:
        assert vault.ask(opening()).sandbox == "docker"
        assert vault.ask(grading(FIXED)).verdict.status == "solved"


@pytest.fixture(scope="module")
def site(other_users, tmp_path_factory, bubblewrap):
    """The manual's first two commands, run by the host's account and by an author. The runner is a third."""
    need_sshd()
    bench, author, runner = map(other_users.add, ("bench", "author", "runner"))
    with Sshd(tmp_path_factory.mktemp("sshd"), {"PATH": "/usr/bin:/bin"}, homes=True) as sshd:
        for user in (author, runner):
            user.run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", user.home / ".ssh/id_ed25519")
            user.run("tee", ".ssh/known_hosts", input=sshd.known_host + "\n")
        # As pipx leaves it; and the author's login, in a file that was saved without its last line end.
        bench.run("mkdir", "-p", "-m", "700", ".ssh", ".local/bin")
        bench.run("ln", "-s", bench.bin / "sealer", ".local/bin")
        bench.run("tee", ".ssh/authorized_keys", input=public(author.home / ".ssh/id_ed25519"), umask=0o077)
        bench.run("tee", "runner.pub", input=public(runner.home / ".ssh/id_ed25519"))
        write_set(author.home / "holdout", marked("add"), marked("sum"), name="holdout")

        manual = (ROOT / "docs/sealed-host.md").read_text()
        manual = manual.replace("bench@sealed.example", sshd.address(bench.name).removeprefix("ssh://"))
        authorize, seal, evaluate = re.findall(
            r"^\w.*", manual.split("```")[1].removeprefix("sh"), re.MULTILINE
        )
        bench.run("sh", "-c", authorize)
        assert "Sealed holdout@1" in author.run("sh", "-c", seal).stdout
        vault = bench.home / ".local/share/fixseal/vault"
        bench.home.chmod(0o755)  # the vault's own mode must be enough
        yield SimpleNamespace(
            bench=bench, runner=runner, address=sshd.address(bench.name), vault=vault, evaluate=evaluate
        )


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_whole_evaluation_in_docker_never_meets_the_hidden_marker(site, docker):
    # The model looks for it, and its fixes print the hidden tests while they are being graded.
    search = f"grep -rsl '{MARKER[:-1]}[{MARKER[-1]}]' /repo /tmp /home /etc /proc/*/environ; echo searched"
    shout = "import pathlib\nprint([path.read_text() for path in pathlib.Path('tests').glob('*.py')])\n"
    with ModelServer(model(shout, [search, "python -m pytest -q", "ls /.dockerenv"])) as server:
        flags = f"--sandbox docker --model openai/scripted --base-url {server.url} --json"
        done = [site.runner.run("sh", "-c", f"{site.evaluate} {flags}")]
    result = json.loads(done[0].stdout)
    done += [
        site.runner.run("runner", *command.split())
        for command in ("report latest --html report.html", "verify latest", "whatif latest --calls 1")
    ]

    assert (verdicts(result), len(result["cells"])) == (VERDICTS, 4)
    searched, tested, where, _ = server.requests[-1].results
    assert "searched" in searched and "/" not in searched
    assert "1 passed" in tested and "No such file" not in where
    assert MARKER not in str([(step.stdout, step.stderr) for step in done])
    assert MARKER not in str([request.body for request in server.requests])
    kept = contents(site.runner.home)
    assert any(shout.encode() in data for data in kept.values())
    assert not [path for path, data in kept.items() if MARKER.encode() in data + os.fsencode(path)]
    [run] = (site.runner.home / "runs").glob("2*")
    assert MARKER in site.bench.run("sealer", "show", run.name, "sum").stdout


def test_the_runners_account_cannot_read_the_vault(site):
    search = "grep", "-rl", MARKER, site.vault
    blob = site.bench.run(*search).stdout.split()[0]
    for command, status in [
        (search, 2),
        (("cat", blob), 1),
        (("sealer", "ledger", "--vault", site.vault), 2),
    ]:
        done = site.runner.run(*command, status=status)
        assert (done.stdout, "Permission denied" in done.stderr) == ("", True)


def test_the_runners_key_gets_the_worker_whatever_command_it_sends(site):
    before = contents(site.vault), contents(site.bench.home / ".ssh")
    seal = json.dumps({"id": 1, "request": sealing(marked(), name="holdout").model_dump(mode="json")})
    sealer = site.bench.bin / "sealer"
    for arguments in [
        [],
        [f"grep -r {MARKER} {site.vault}"],
        [f"{sealer} serve --owner"],
        [f"; tee -a {site.vault}/ledger.jsonl .ssh/authorized_keys"],
        [f"scp -r -f {site.vault}"],
        ["-s", "sftp"],
    ]:
        done = site.runner.run("ssh", site.address, *arguments, input=seal + "\n")
        greeting, refusal = map(json.loads, done.stdout.splitlines())
        assert (greeting["owner"], "owner's own login" in refusal["error"]) == (False, True)

    for arguments, refusal in [
        (["-tt"], "PTY allocation request failed"),
        (["-W", site.address.rpartition("@")[2]], "administratively prohibited"),
    ]:
        assert refusal in site.runner.run("ssh", *arguments, site.address, input="", status=255).stderr
    done = site.runner.run("sealer", "seal", "fix6-v1", "--vault", site.address, status=2)
    assert "owner's own login" in done.stderr
    assert (contents(site.vault), contents(site.bench.home / ".ssh")) == before
