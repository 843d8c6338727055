"""A vault that holds the toy set, and a sealed host that serves it to a runner's key and an owner's."""

import functools
import os
import shlex
import shutil
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest

from harness.records import digest
from harness.tree import Tree
from sealer.source import SetSettings, TaskSet
from sealer.vault.authorize import authorized_line
from sealer.vault.local import LocalVault
from sealer.vault.protocol import Grade, OpenRun
from sealer.vault.seal import Seal
from tests.support import BIN, HIDDEN, toy
from tests.support import sshd as openssh

MARKER = "zq7_hidden_marker"
"""It is in the name of a hidden file, of a hidden test, and in that test's failure message."""


def marked(id="add", **settings):
    test = f"{HIDDEN}\n\ndef test_{MARKER}():\n    assert add(1, 1) == 2, '{MARKER}'\n"
    return toy(id, hidden={"tests/test_hidden.py": None, f"tests/test_{MARKER}.py": test}, **settings)


def sealing(*sources, name="toy", reason=""):
    return Seal(taskset=TaskSet(settings=SetSettings(name=name), sources=sources), reason=reason)


def opening(run="run", set="toy@1", tasks=("add",), **more):
    return OpenRun(**{"run": run, "set": set, "tasks": tasks, "plan": digest(run)} | more)


def grading(code, cell="bare/add/1", **more):
    """A request to grade `code` as calc.py."""
    changes = dict(Tree.of({"calc.py": code}))
    return Grade(**{"run": "run", "cell": cell, "set": "toy@1", "task": "add", "changes": changes} | more)


@functools.cache
def _template(home):
    folder = Path(tempfile.mkdtemp(dir=home))
    LocalVault(folder).ask(sealing(marked("add"), marked("sum")))
    return folder


def sealed_vault(folder):
    """A new vault that holds toy@1, with the tasks `add` and `sum`."""
    return shutil.copytree(_template(Path(os.environ["FIXSEAL_HOME"], "cache").resolve()), folder)


def wait_until(condition):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@dataclass
class Host:
    sshd: openssh.Sshd
    vault: Path
    runner: str
    """FIXSEAL_SSH_COMMAND for the restricted key."""
    owner: str

    @property
    def address(self):
        return self.sshd.address()

    def forcing(self, script):
        """FIXSEAL_SSH_COMMAND for a new key that runs a shell script, in which `$@` is the real worker."""
        folder = Path(tempfile.mkdtemp(dir=self.sshd.folder))
        (folder / "script").write_text(script)
        command = shlex.join(
            map(str, ["sh", folder / "script", BIN / "sealer", "serve", "--vault", self.vault])
        )
        key = openssh.new_key(folder / "key")
        self.sshd.authorize(f'restrict,command="{command}" {openssh.public(key)}')
        return self.sshd.client(key)


def need_sshd():
    if not openssh.PROGRAM:
        pytest.skip("sshd is not installed: run `sudo apt-get install openssh-server`")


@contextmanager
def sealed_host(folder, vault):
    need_sshd()
    names = ("FIXSEAL_HOME", "DOCKER_HOST", "FIXSEAL_BASE_IMAGE")
    env = {name: os.environ[name] for name in names if name in os.environ}
    with openssh.Sshd(folder, env | {"HOME": folder, "PATH": f"{BIN}:/usr/bin:/bin"}) as sshd:
        runner, owner = openssh.new_key(folder / "runner"), openssh.new_key(folder / "owner")
        keys = Path(f"{runner}.pub"), folder / "authorized_keys"
        sshd.authorize(authorized_line(*keys, BIN / "sealer", str(vault), None))
        sshd.authorize(openssh.public(owner))
        yield Host(sshd, vault, sshd.client(runner), sshd.client(owner))
