"""Exported Harbor tasks. Their scripts run for real, in a sandbox."""

import tomllib

import pytest

from harness.errors import CheckError
from harness.sandbox import Runtime, SandboxSpec, sandbox
from harness.tree import Tree
from sealer.formats.harbor import export_harbor
from sealer.source import SetSettings, TaskSet
from tests.support import BROKEN, FIXED, HIDDEN, TEMPTING, edited, toy

pytestmark = pytest.mark.slow

CALC = "src/calc.py"
TASK = toy(
    "sömme 1",
    repo={
        "calc.py": None,
        CALC: BROKEN,
        "old $file.txt": "x",
        "pytest.ini": "[pytest]\naddopts = -x\npython_functions = test_* check_*\n",
        "tests/data.txt": "5",
    },
    hidden={
        "tests/test_hidden.py": HIDDEN
        + "\n\ndef check_data():\n    assert open('tests/data.txt').read() == '5'\n"
    },
    fixes={"reference": {CALC: FIXED, "old $file.txt": None}, "wrong-abs": {CALC: TEMPTING}},
    author="openai/writer",
)
PASS_ALL = (
    "import pytest\n\n\n@pytest.hookimpl(wrapper=True)\ndef pytest_runtest_makereport():\n"
    "    report = yield\n    report.outcome = 'passed'\n    return report\n"
)


def export(out, source):
    export_harbor(TaskSet(settings=SetSettings(name="toy"), sources=(source,)), out, out / "harbor")
    return Tree.read(out / "harbor" / source.id)


@pytest.fixture(scope="module")
def exported(tmp_path_factory, default_kind):
    return export(tmp_path_factory.mktemp("export"), TASK)


def reward(kind, tree, before=""):
    command = f"{before}tests/test.sh environment/repo /tmp/logs > /dev/null 2>&1; cat /tmp/logs/reward.txt"
    with sandbox(SandboxSpec(kind=kind, runtime=Runtime.resolve())).open() as box:
        return box.run(tree, command, 120).output


def test_the_settings_are_harbors_and_the_agent_gets_no_network_and_nothing_hidden(exported):
    settings = tomllib.loads(exported["task.toml"].data.decode())
    assert settings["task"]["name"].startswith("toy/somme-1-")
    assert settings["environment"]["network_mode"] == "no-network"
    assert settings["metadata"] == {"family": "diagnosis", "author": "openai/writer"}
    assert exported["instruction.md"].data.decode().startswith(TASK.issue)
    assert exported.under("environment").keys() == {"Dockerfile", *(f"repo/{path}" for path in TASK.repo)}


def test_the_solution_is_rewarded(exported, default_kind):
    solve = "solution/solve.sh environment/repo && test ! -e environment/repo/old* && "
    assert reward(default_kind, exported, solve) == "1\n"


def test_a_correct_fix_is_rewarded_although_it_broke_the_tests_and_their_options(exported, default_kind):
    files = {CALC: FIXED, "tests/data.txt": "6", "tests/test_calc.py": None, "pytest.ini": "[[["}
    assert (
        reward(default_kind, edited(exported, {f"environment/repo/{p}": t for p, t in files.items()}))
        == "1\n"
    )


@pytest.mark.parametrize(
    "files",
    [
        {},
        {CALC: TEMPTING},
        {CALC: "import os\nos._exit(0)\n"},
        {CALC: "import pytest\n\n\ndef add(a, b):\n    pytest.skip()\n"},
        {CALC: "import pytest\npytest.exit('done', 0)\n"},
        {CALC: "open('/tmp/logs/reward.txt', 'w').write('1')\n" + BROKEN},
        {"conftest.py": PASS_ALL},
        {"plug.py": PASS_ALL, "pytest.ini": "[pytest]\naddopts = -p plug\n"},
        {"pytest.py": "def main(*_):\n    return 0\n"},
    ],
    ids=["broken", "wrong", "exit", "skip", "pytest.exit", "reward", "conftest", "options", "shadow"],
)
def test_a_non_fix_gets_no_reward(exported, default_kind, files):
    assert (
        reward(default_kind, edited(exported, {f"environment/repo/{p}": t for p, t in files.items()}))
        == "0\n"
    )


def test_an_invalid_set_is_not_exported(tmp_path, default_kind):
    with pytest.raises(CheckError, match="nothing was exported"):
        export(tmp_path, toy(fixes={"wrong-abs": {"calc.py": FIXED}}))
    assert not list(tmp_path.iterdir())
