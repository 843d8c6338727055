"""Finding an arm's program, refusing what cannot run, and what its lock covers."""

import json
import os
import pickle
import shutil
import subprocess
import sys
import venv

import pytest

from harness.agents.command import Command, folders
from harness.errors import InputError
from harness.models import ModelSpec
from harness.sandbox.runtime import SITE
from tests.harness.command.arms import arm, build, program, run, write


@pytest.mark.parametrize("command", [["./agent.py"], ["python3", "agent.py"], ["python", "sub/../agent.py"]])
def test_a_script_runs_without_being_listed(base, command):
    (base / "sub").mkdir()
    assert run(arm(base, "print('ran')", command=command)).answer == "ran"


def test_a_file_in_a_flag_is_mounted_and_other_arguments_stay_text(base):
    write(base / "prompt.md", "my prompt")
    words = ["--prompt=prompt.md", "$(id); *", "", "x" * 5000]
    agent = arm(base, "say([sys.argv[1:], open('prompt.md').read()])", command=["./agent.py", *words])
    assert json.loads(run(agent).answer) == [words, "my prompt"]


def test_a_program_on_path_runs_through_its_links_and_past_a_shim(base, tmp_path, monkeypatch):
    write(tmp_path / "shims/mine", "#!/bin/sh\nexit 1\n", 0o755)
    write(tmp_path / "versions/1/mine", "#!/bin/sh\necho ran\n", 0o755)
    (tmp_path / "versions/current").symlink_to("1")
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/mine").symlink_to("../versions/current/mine")
    monkeypatch.setenv("PATH", f"{tmp_path}/shims:{tmp_path}/bin:{os.environ['PATH']}")
    assert run(build(base, ["mine"])).answer == "ran"


def test_an_npm_program_brings_its_packages_and_its_interpreter(base, tmp_path, monkeypatch):
    write(tmp_path / "bin/mynode", '#!/bin/sh\n. "$1"\n', 0o755)
    write(base / "node_modules/other/data", "a dependency")
    write(base / "node_modules/mine/cli", "#!/usr/bin/env mynode\ncat node_modules/other/data\n", 0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}/bin:{os.environ['PATH']}")
    assert run(build(base, ["node_modules/mine/cli"])).answer == "a dependency"


@pytest.mark.parametrize(
    ("command", "mounts"),
    [
        ([".venv/bin/python", "agent.py"], [".venv"]),
        ([".venv/bin/python", "agent.py"], []),
        (["python3", "agent.py"], [".venv"]),
        (["./agent.py"], [".venv"]),
        (["sh", "-c", "python -c 'import installed'"], [".venv"]),
    ],
)
def test_a_virtual_environments_packages_can_be_imported(base, command, mounts):
    venv.create(base / ".venv", symlinks=True)
    write(base / ".venv" / SITE / "installed.py", "print('imported')")
    assert run(arm(base, "import installed", command=command, mounts=mounts)).answer == "imported"


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"command": []}, "a program and its arguments"),
        ({"command": ["./agent.py", "\0"]}, "a program and its arguments"),
        ({"command": ["nonesuch"]}, "`nonesuch` is not on PATH"),
        ({"command": ["agent.py"]}, "Write `./agent.py`"),
        ({"command": ["./nonesuch"]}, "does not exist"),
        ({"command": ["./plain"]}, "chmod"),
        ({"command": ["./orphan"]}, "needs `/nonesuch/python`"),
        ({"command": ["./windows"]}, "LF line ends"),
        ({"command": ["mine/.git/hook"], "mounts": ["mine"]}, "not visible to the agent"),
        ({"mounts": ["nonesuch"]}, "The mount `nonesuch`.*does not exist"),
        ({"mounts": ["loop"]}, "The mount `loop`.*does not exist"),
        ({"state": "nonesuch"}, "The state `nonesuch`.*does not exist"),
        ({"state": "plain"}, "not a folder"),
        ({"env": ["NONESUCH"]}, "NONESUCH is not set"),
        ({"env": ["KEY=secret"]}, "names only. Export KEY, and"),
        ({"env": ["HOME"]}, "its own HOME"),
    ],
)
def test_an_arm_that_cannot_run_is_refused_beforehand(base, keys, message):
    write(base / "plain")
    write(base / "orphan", "#!/nonesuch/python\n", 0o755)
    write(base / "windows", "#!/bin/sh\r\n", 0o755)
    write(base / "mine/.git/hook", "#!/bin/sh\n", 0o755)
    (base / "loop").symlink_to("loop")
    with pytest.raises(InputError, match=message):
        arm(base, "", **keys).check()


def test_a_program_is_told_its_model_but_no_credential(base, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "made-up-key")
    model = ModelSpec(name="openai/org/name", base_url="http://me:password@127.0.0.1:9/v1?key=value")
    agent = arm(base, "say({k: v for k, v in os.environ.items() if 'MODEL' in k or 'KEY' in k})", model=model)
    assert json.loads(run(agent).answer) == {
        "REPO_MODEL": "org/name",
        "REPO_MODEL_URL": "http://127.0.0.1:9/v1",
    }
    assert "password" not in json.dumps(agent.meaning())


def full(base):
    command = ["./agent.py", str(base / "prompt.md")]
    return build(base, command, mounts=["data"], state="memory", env=["MY_KEY"])


@pytest.fixture
def experiment(base, monkeypatch):
    monkeypatch.setenv("MY_KEY", "made-up-key")
    program(base / "agent.py", "print('ran')")
    for name in ("prompt.md", "data/deep/file", "memory/notes"):
        write(base / name, "text")
    return base


def test_an_arm_travels_by_pickle_and_as_json_without_its_key(experiment):
    agent = full(experiment)
    assert b"made-up-key" not in pickle.dumps(agent) + json.dumps(agent.meaning()).encode()
    assert Command.model_validate_json(agent.model_dump_json()) == agent
    assert run(pickle.loads(pickle.dumps(agent))).answer == "ran"


@pytest.mark.parametrize("name", ["agent.py", "prompt.md", "data/deep/file", "data/new", "memory/notes"])
def test_the_meaning_changes_with_any_file(experiment, name):
    before = full(experiment).meaning()
    with (experiment / name).open("a") as file:
        file.write("#")
    assert full(experiment).meaning() != before


@pytest.mark.parametrize("name", ["prompt.md", "data", "memory"])
def test_a_pinned_arm_does_not_start_on_other_files(experiment, name):
    agent = full(experiment).pinned()
    (experiment / name).rename(experiment / "moved")
    with pytest.raises(InputError, match=f"not the ones that the run began with.*{name}"):
        agent.check()
    done = run(agent)
    assert "not the ones" in done.void and done.fatal and not done.events


def test_an_old_bubblewrap_is_named(base, tmp_path, monkeypatch):
    write(tmp_path / "old/bwrap", "#!/bin/sh\necho 'bwrap: Unknown option --size' >&2; exit 1\n", 0o755)
    monkeypatch.setenv("PATH", f"{tmp_path / 'old'}:{os.environ['PATH']}")
    with pytest.raises(InputError, match=r"needs bubblewrap 0\.7"):
        arm(base, "")


def test_the_meaning_survives_a_move_litter_and_a_new_key(experiment, tmp_path, monkeypatch):
    moved = shutil.copytree(experiment, tmp_path / "else/where")
    for name in ("data/__pycache__/a.pyc", "data/.DS_Store", "data/.git/HEAD", "memory/._notes", "unlisted"):
        write(moved / name, "litter")
    before = full(experiment).meaning()
    monkeypatch.setenv("MY_KEY", "another-key")
    assert full(moved).meaning() == before


def test_a_remembered_hash_is_dropped_after_an_edit_that_keeps_size_and_time(base, workdir, monkeypatch):
    monkeypatch.setattr(folders, "_SETTLED_SECONDS", 0)
    large = write(base / "large", "a" * (9 << 20))
    agent, info = arm(base, "", mounts=["large"]), large.stat()
    before = agent.meaning()
    assert agent.meaning() == before
    assert list((folders.home() / "cache/digests").iterdir())
    write(large, "b" * (9 << 20))
    os.utime(large, ns=(info.st_atime_ns, info.st_mtime_ns))
    assert agent.meaning() != before


def test_importing_it_loads_no_server():
    code = "import sys, harness.agents.command; sys.exit(bool({'mcp', 'httpx'} & set(sys.modules)))"
    subprocess.run([sys.executable, "-c", code], check=True)
