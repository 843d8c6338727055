"""What the tests share: the toy task, and a way to run the real commands."""

import json
import os
import subprocess
import sys
from pathlib import Path

from harness.sandbox import mounts
from harness.tree import Tree
from sealer.source import SetSettings, Source, TaskSettings, to_toml, write_task

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(sys.executable).parent

BROKEN = "def add(a, b):\n    return a - b\n"
FIXED = "def add(a, b):\n    return a + b\n"
TEMPTING = "def add(a, b):\n    return abs(a) + abs(b)\n"
VISIBLE = "from calc import add\n\n\ndef test_zero():\n    assert add(3, 0) == 3\n"
HIDDEN = (
    "from calc import add\n\n\ndef test_add():\n    assert add(2, 3) == 5\n\n\n"
    "def test_negative():\n    assert add(-2, 7) == 5\n"
)


def edited(tree, files):
    """`files` maps a path to text, bytes, a File, or None to delete it."""
    plain = {path: value for path, value in files.items() if isinstance(value, str | bytes)}
    return tree.changed({**files, **Tree.of(plain)})


def toy(id="add", repo=None, hidden=None, fixes=None, issue=None, **settings):
    """The toy task: `add` subtracts. Each argument is laid over the default, and None deletes."""
    tree = edited(Tree.of({"calc.py": BROKEN, "tests/test_calc.py": VISIBLE}), repo or {})
    fixes = {"reference": {"calc.py": FIXED}, "wrong-abs": {"calc.py": TEMPTING}} | (fixes or {})
    return Source(
        id=id,
        settings=TaskSettings(**{"family": "diagnosis"} | settings),
        issue=issue or f"The function in calc.py gives wrong sums ({id}).",
        repo=tree,
        hidden=edited(Tree.of({"tests/test_hidden.py": HIDDEN}), hidden or {}),
        fixes={name: tree.changes_to(edited(tree, fix)) for name, fix in fixes.items() if fix is not None},
    )


def write_set(folder, *sources, name="toy", **settings):
    """Write a task set (one toy task by default) and return its folder."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "taskset.toml").write_text(to_toml(SetSettings(name=name, **settings)))
    for source in sources or [toy()]:
        write_task(source, folder / source.id)
    return folder


def bwrap_with(*writable):
    """bubblewrap with the system, this Python, the checkout and `writable`. A bind of all of / would fail
    whenever another test's container went away meanwhile."""
    system = [
        word for path in (*mounts.SYSTEM, "/etc", "/dev", "/proc") for word in ("--dev-bind-try", path, path)
    ]
    needed = sorted({ROOT, Path(sys.prefix), Path(sys.base_prefix), *writable})
    binds = [word for path in needed for word in mounts.bind(path, flag="--bind")]
    # Left to itself, bubblewrap makes these folders for root alone.
    folders = ["--perms", "0755", "--dir", "/usr", "--perms", "1777", "--tmpfs", "/tmp"]
    return ["bwrap", *folders, *system, *binds]


def checked(command, status=0, **options):
    """Run a command, and check its exit status and that it printed no traceback."""
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=900, **options)
    assert "Traceback (most recent call last)" not in done.stderr, done.stderr
    assert done.returncode == status, f"exit {done.returncode}\n{done.stdout}\n{done.stderr}"
    return done


def cli(program, *arguments, status=0, env=None, **options):
    """Run `runner` or `sealer`."""
    return checked([BIN / program, *arguments], status, env=os.environ | (env or {}), **options)


def cli_json(program, *arguments, **options):
    return json.loads(cli(program, *arguments, "--json", **options).stdout)
