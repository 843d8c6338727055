"""Real, temporary accounts that can run this checkout. Only root can make them."""

import os
import pwd
import secrets
import shutil
import subprocess
import sysconfig
from dataclasses import dataclass
from pathlib import Path

import pytest

from harness.sandbox.runtime import INTERPRETER, PYTHON, SITE
from tests.support import ROOT, checked

_PASSED_ON = ("DOCKER_HOST", "FIXSEAL_BASE_IMAGE", "CI")


@dataclass
class User:
    name: str
    uid: int
    home: Path
    bin: Path

    def run(self, program, *arguments, status=0, env=None, **options):
        """Run a program of `bin`, or of the system, as this user in their home folder."""
        environment = {name: os.environ[name] for name in _PASSED_ON if name in os.environ}
        environment |= {"HOME": str(self.home), "USER": self.name, "PATH": f"{self.bin}:/usr/bin:/bin"}
        group = pwd.getpwnam(self.name).pw_gid
        options = {"cwd": self.home, "extra_groups": os.getgrouplist(self.name, group)} | options
        return checked(
            [program, *arguments],
            status,
            env=environment | (env or {}),
            user=self.uid,
            group=group,
            **options,
        )


class Users:
    def __init__(self, folder):
        self._folder, self._names = folder, []
        folder.chmod(0o755)
        self._bin = _environment(folder)

    def add(self, label):
        name = f"fx-{label}-{secrets.token_hex(3)}"
        home, engine = (
            self._folder / name,
            Path(os.environ.get("DOCKER_HOST", "/var/run/docker.sock").removeprefix("unix://")),
        )
        groups = ["-G", str(engine.stat().st_gid)] if engine.exists() and engine.stat().st_gid else []
        # `*` is no password. The default, `!`, is a lock, and sshd refuses even a key then.
        subprocess.run(["useradd", "-m", "-d", home, "-s", "/bin/sh", "-p", "*", *groups, name], check=True)
        self._names.append(name)
        home.chmod(0o700)
        return User(name, pwd.getpwnam(name).pw_uid, home, self._bin)

    def close(self):
        for name in self._names:
            subprocess.run(["userdel", "--force", name], check=True, capture_output=True)


def _public(path):
    return all(folder.stat().st_mode & 0o001 for folder in (path, *path.parents))


def _reachable(path, copy):
    """`path`, or a copy if it lies in a folder that other users cannot enter."""
    if _public(path):
        return path
    return shutil.copytree(
        path, copy, symlinks=True, ignore=shutil.ignore_patterns(".venv", ".git", ".mypy_cache")
    )


def _environment(folder):
    """A virtual environment that anyone can run, with this one's packages."""
    system = Path(f"/usr/bin/python{PYTHON}")
    python = INTERPRETER if _public(INTERPRETER) else system
    if not python.exists():
        pytest.skip(f"other users cannot run {INTERPRETER}, and there is no {system}")
    venv = folder / "venv"
    subprocess.run([python, "-m", "venv", "--without-pip", venv], check=True, umask=0o022)
    paths = (
        _reachable(ROOT, folder / "checkout"),
        _reachable(Path(sysconfig.get_path("purelib")), folder / "site"),
    )
    (venv / SITE / "checkout.pth").write_text("".join(f"{path}\n" for path in paths))
    for name in ("runner", "sealer"):
        (venv / "bin" / name).write_text(f"#!{venv}/bin/python\nfrom {name}.cli import main\nmain()\n")
        (venv / "bin" / name).chmod(0o755)
    return venv / "bin"
