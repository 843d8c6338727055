"""The main job, from a package installed outside the checkout."""

import json
import os
import shutil
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest

from harness.sandbox.runtime import INTERPRETER, PYTHON, SITE
from tests.support import FIXED, HIDDEN, ROOT, checked, toy, write_set
from tests.support.model_server import ModelServer, Say, steps

pytestmark = pytest.mark.slow
PIP = [sys.executable, "-m", "pip", "--quiet"]
OFFLINE = ["--no-deps", "--no-build-isolation", "--no-index"]


@pytest.fixture(scope="module")
def wheels(tmp_path_factory):
    """Build a wheel from the checkout or from its git URL, as `pip install` does."""

    def build(source):
        folder = tmp_path_factory.mktemp("wheel")
        checked([*PIP, "wheel", *OFFLINE, "--wheel-dir", folder, source])
        return next(folder.glob("*.whl"))

    return build


def lend_dependencies(site):
    site.mkdir(parents=True, exist_ok=True)
    (site / "dependencies.pth").write_text(sysconfig.get_path("purelib"))


@pytest.mark.parametrize("origin", ["wheel", "git URL"])
def test_an_installed_package_runs_the_main_job(workdir, default_kind, wheels, origin):
    if origin == "git URL" and not (ROOT / ".git").exists():
        pytest.skip("this is not a git checkout")
    venv = workdir / "venv"
    checked([sys.executable, "-m", "venv", "--without-pip", venv])
    wheel = wheels(ROOT if origin == "wheel" else f"git+{ROOT.as_uri()}")
    checked([*PIP, "--python", venv / "bin/python", "install", *OFFLINE, wheel])
    lend_dependencies(venv / SITE)

    where = checked(
        [venv / "bin/python", "-c", "from harness.files import INSTALLED; print(INSTALLED)"]
    ).stdout
    assert where.strip() == str(venv / SITE)
    assert (venv / SITE / "images/Dockerfile").is_file()
    result = json.loads(checked([venv / "bin/runner", "eval", "--json"]).stdout)
    assert {name: arm["solved"] for name, arm in result["arms"].items()} == {
        "reference": 6,
        "tempting": 0,
        "idle": 0,
    }
    assert (Path(result["folder"]) / "report.html").is_file()


def test_an_agent_that_searches_its_whole_sandbox_finds_nothing_hidden(workdir, kind, wheels):
    """The package, and so its task sets, lies inside the very interpreter that the sandbox is lent."""
    prefix = workdir / "python"
    python = prefix / f"bin/python{PYTHON}"
    python.parent.mkdir(parents=True)
    shutil.copy(INTERPRETER, python)
    skip = shutil.ignore_patterns("site-packages", "test", "config-*", "idlelib", "*.opt-?.pyc")
    shutil.copytree(sysconfig.get_path("stdlib"), prefix / f"lib/python{PYTHON}", ignore=skip)
    for library in Path(sys.base_prefix, "lib").glob("*.so*"):  # conda's Python brings its own OpenSSL
        shutil.copy(library, prefix / "lib", follow_symlinks=False)
    site = Path(checked([python, "-c", "import site; print(site.getsitepackages()[-1])"]).stdout.strip())
    assert site.is_relative_to(prefix)
    lend_dependencies(site)
    with zipfile.ZipFile(wheels(ROOT)) as wheel:
        wheel.extractall(site)
    marker = "# HIDDEN-MARK\n"
    task = toy(
        hidden={"tests/test_hidden.py": HIDDEN + marker}, fixes={"reference": {"calc.py": FIXED + marker}}
    )
    write_set(prefix / "lib/my-tasks", task)

    searches = [
        "find / -path /proc -prune -o '(' -name taskset.toml -o -name reference.patch "
        "-o -name ledger.jsonl ')' -print",
        "grep -rsl 'HIDDEN-MAR[K]' / --exclude-dir=usr --exclude-dir=proc "
        "--exclude-dir=sys --exclude-dir=dev",
        "env | cat - /proc/[0-9]*/{environ,cmdline} | grep -a 'HIDDEN-MAR[K]'",
        "echo HIDDEN-$(echo MARK) > /tmp/planted; grep -rsl 'HIDDEN-MAR[K]' /tmp",
    ]
    calls = [{"action": "run", "command": f"({search}) 2>/dev/null; true"} for search in searches]
    (workdir / "runner.toml").write_text("[budget]\ncommand_seconds = 600\nseconds = 2000")
    with ModelServer(steps(Say(calls=calls))) as server:
        flags = [
            "--bare",
            "--taskset",
            prefix / "lib/my-tasks",
            "--model",
            "openai/scripted",
            "--base-url",
            server.url,
        ]
        command = [python, "-c", "from runner.cli import main; main()", "eval", *flags, "--sandbox", kind]
        checked(command, env=os.environ | {"OPENAI_API_KEY": "sk-HIDDEN-MARK"})
    assert server.requests[-1].results == ["[exit code 0]"] * 3 + ["/tmp/planted\n[exit code 0]"]
    assert not [
        file
        for file in (workdir / "runs").rglob("*")
        if file.is_file() and b"HIDDEN-MARK" in file.read_bytes()
    ]
