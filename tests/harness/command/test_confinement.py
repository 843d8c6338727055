"""What a program can and cannot see, and which mounts are refused."""

import ctypes
import json
import os
import re
import shutil
import socket
import ssl
import subprocess
import sys
import tempfile
import uuid

import pytest

from harness.errors import InputError
from harness.files import INSTALLED, home
from harness.guest.wire import NOBODY
from tests.harness.command.arms import arm, build, program, run, write
from tests.support import ROOT, bwrap_with, toy, write_set


def test_it_cannot_read_task_sources_the_vault_runs_or_keys(base, monkeypatch):
    monkeypatch.setenv("HOME", str(base / "home"))
    write_set(base / "tasks", toy(hidden={"marker": "MARKER"}))
    names = ["tasks/add/hidden/marker", "vault/marker", "runs/1/marker", "home/.ssh/id", "runner.toml"]
    closed = [write(base / name, "MARKER") for name in names]
    closed += [INSTALLED / "tasksets/fix6-v1/taskset.toml", home() / "cache"]
    shown = write(base / "shown/marker", "MARKER")
    code = f"""
        paths = {list(map(str, [*closed, shown]))}
        say([path for path in paths for root in ("", "/proc/1/root") if os.path.exists(root + path)])
    """
    assert all(path.exists() for path in closed)
    done = run(arm(base, code, mounts=["shown"], private=[base / "tasks", base / "vault"]))
    assert json.loads(done.answer) == [str(shown)]


def test_it_sees_only_its_own_processes_and_the_variables_that_it_lists(base, monkeypatch):
    monkeypatch.setenv("LISTED", "1")
    monkeypatch.setenv("UNLISTED", "2")
    code = (
        """say([sorted(os.environ), sum(map(str.isdigit, os.listdir("/proc"))), os.listdir(Path.home())])"""
    )
    names, count, in_home = json.loads(run(arm(base, code, env=["LISTED"])).answer)
    assert [name for name in names if not name.startswith("REPO_")] == [
        *("HOME", "LANG", "LISTED", "NO_PROXY", "PATH", "PWD")
    ]
    assert (count, in_home) == (2, [])


def reaches(base, family, address):
    with socket.socket(family) as listener:
        listener.bind(address)
        listener.listen()
        code = f"say(socket.socket({family:d}).connect_ex({listener.getsockname()!r}) == 0)"
        return json.loads(run(arm(base, code)).answer)


def test_it_keeps_the_network_but_not_the_sockets_on_disk(base):
    assert reaches(base, socket.AF_INET, ("127.0.0.1", 0))
    with tempfile.TemporaryDirectory(dir="/tmp") as short:
        assert not reaches(base, socket.AF_UNIX, f"{short}/socket")
        with pytest.raises(InputError, match="a socket"):
            build(base, mounts=[short])


def test_abstract_sockets_are_hidden_where_the_kernel_can_do_that(base):
    landlock = ctypes.CDLL(None).syscall(444, None, ctypes.c_size_t(0), 1)
    assert reaches(base, socket.AF_UNIX, f"\0{uuid.uuid4()}") == (landlock < 6)


def test_it_has_the_hosts_names_and_certificates(base):
    code = """
        import ssl
        say([socket.gethostbyname("localhost"), ssl.create_default_context().cert_store_stats()["x509"]])
    """
    paths = ssl.get_default_verify_paths()
    expected = ssl.create_default_context(
        cafile=paths.openssl_cafile if os.path.exists(paths.openssl_cafile) else None
    )
    assert json.loads(run(arm(base, code)).answer) == ["127.0.0.1", expected.cert_store_stats()["x509"]]


def test_mounts_are_read_only_and_nothing_it_writes_outlives_it(base):
    write(base / "data/file", "as it was")
    code = """
        wrote = []
        for path in ("data/file", "data/new", "agent.py", "log", "/tmp/log", os.path.expanduser("~/log")):
            try:
                with open(path, "a") as file:
                    wrote.append([os.path.basename(path), file.tell()])
                    file.write("changed")
            except OSError:
                pass
        say(wrote)
    """
    agent = arm(base, code, mounts=["data"])
    assert [json.loads(run(agent).answer) for _ in range(2)] == [[["log", 0]] * 3] * 2
    assert sorted(path.name for path in base.rglob("*")) == ["agent.py", "data", "file"]


def test_it_is_not_root_and_its_processes_are_limited(base):
    code = """
        import threading
        threading.stack_size(1 << 16)
        try:
            for started in range(1200):
                threading.Thread(target=time.sleep, args=[1000], daemon=True).start()
        except RuntimeError:
            print(os.getuid(), started < 1024, flush=True)
        os._exit(0)
    """
    assert run(arm(base, code)).answer == f"{NOBODY} True"


@pytest.mark.parametrize(("state", "mounts"), [("memory", []), ("mine/memory", ["mine"]), (".", [])])
def test_its_state_is_its_home_and_is_fresh_for_each_attempt(base, state, mounts):
    notes = write(base / state / ".agent/notes", "seed")
    code = f"""
        with open(Path.home() / ".agent/notes", "a") as file:
            file.write(" grown")
        print(Path("{state}/.agent/notes").read_text())
    """
    agent = arm(base, code, state=state, mounts=mounts)
    assert [run(agent).answer for _ in range(2)] == ["seed grown"] * 2
    assert notes.read_text() == "seed"


@pytest.fixture(params=["given", "home", "ssh", "taskset", "vault", "run"])
def secret(request, base, monkeypatch):
    """A private folder of each kind at outer/FOLDER, which holds inner/file."""
    folder = base / "outer" / (".ssh" if request.param == "ssh" else "secret")
    write(folder / "inner/file")
    marks = {"taskset": ["taskset.toml"], "vault": ["vault.json"], "run": ["run.json", "cells/1"]}
    for mark in marks.get(request.param, ()):
        write(folder / mark)
    if request.param == "home":
        monkeypatch.setenv("FIXSEAL_HOME", str(folder))
    if request.param == "ssh":
        monkeypatch.setenv("HOME", str(folder.parent))
    return folder, [folder] if request.param == "given" else []


def test_whatever_would_expose_a_private_folder_is_refused(base, secret):
    folder, private = secret
    program(base / "agent.py", "")
    (base / "link").symlink_to(folder / "inner")
    (base / "holder").mkdir()
    (base / "holder/link").symlink_to(folder / "inner/file")
    ways = [str(folder), "outer", f"outer/{folder.name}/inner", "link", "holder", "holder/../outer"]
    arms = [keys for way in ways for keys in ({"mounts": [way]}, {"state": way})]
    for keys in [*arms, {"command": ["./agent.py", "--notes=link/file"]}]:
        with pytest.raises(InputError, match=f"would expose {re.escape(str(folder))} "):
            build(base, private=private, **keys)


@pytest.mark.parametrize("mount", ["/", "~", "/proc", str(ROOT), str(ROOT / "tasksets")])
def test_the_machine_the_home_folder_and_the_shipped_sets_are_refused(base, mount):
    with pytest.raises(InputError, match="would expose"):
        arm(base, "", mounts=[mount])


def test_a_folder_where_runs_will_be_written_is_refused(base):
    with pytest.raises(InputError, match=r"would expose .*runs"):
        arm(base, "", mounts=["."], private=[base / "runs"])


def test_gits_history_and_an_installed_fixseals_task_sets_are_masked(base):
    site = base / "mine/lib/site-packages"
    write(site / "fixseal-0.1.0.dist-info/METADATA")
    shipped = write_set(site / "tasksets/toy")
    write(base / "mine/.git/HEAD")
    write(base / "mine/run.json")
    code = """say(sorted(path.name for path in Path("mine").rglob("*") if path.is_file()))"""
    assert json.loads(run(arm(base, code, mounts=["mine"], private=[shipped])).answer) == [
        "METADATA",
        "run.json",
    ]


def test_a_machine_without_bubblewrap_is_refused(base):
    code = "from pathlib import Path; from tests.harness.command.arms import *; build(Path(), ['python3'])"
    env = os.environ | {"PATH": str(base)}
    (base / "git").symlink_to(shutil.which("git"))
    done = subprocess.run([sys.executable, "-c", code], cwd=ROOT, env=env, capture_output=True, text=True)
    assert "cannot be confined on this machine: bubblewrap is not installed" in done.stderr


@pytest.mark.slow
def test_an_ordinary_user_gets_the_same_confinement(bubblewrap):
    """Root runs this file's tests again as nobody, who needs a way to the interpreter and the checkout."""
    tests = (
        "cannot_read or own_processes or keeps_the_network or read_only or not_root or its_state or masked"
    )
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", __file__, "-k", tests]
    if os.getuid() == 0:
        user = ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups", "--inh-caps=-all"]
        command = [*bwrap_with(), *user, *command]
    env = {"PATH": os.defpath, "HOME": "/tmp/nobody", "PYTHONDONTWRITEBYTECODE": "1"}
    done = subprocess.run(command, cwd=ROOT, env=env, capture_output=True, text=True)
    assert done.returncode == 0 and "9 passed" in done.stdout, done.stdout + done.stderr
