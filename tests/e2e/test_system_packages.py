"""What `make` says to a user who lacks a system package. Every program that it could run is a stand-in."""

import subprocess

import pytest

from tests.support import ROOT


def prepare(folder, **programs):
    for name, body in {"uname": "echo Linux", "id": "echo 1000", "python": "", **programs}.items():
        (folder / name).write_text(f"#!/bin/sh\n{body}\n")
        (folder / name).chmod(0o755)
    command = ["/bin/sh", ROOT / "scripts/system-packages.sh", "python"]
    return subprocess.run(command, env={"PATH": str(folder)}, capture_output=True, text=True, timeout=30)


@pytest.mark.parametrize("sudo", [{}, {"sudo": "exit 1"}], ids=["no sudo", "sudo refuses"])
def test_a_user_who_cannot_install_is_given_the_command_for_root(tmp_path, sudo):
    done = prepare(tmp_path, dnf="", **sudo)
    assert done.returncode == 1
    assert done.stderr.endswith("Have root do that, with: dnf install -y git bubblewrap\n")
    assert "not found" not in done.stderr


def test_sudo_installs_what_is_missing(tmp_path):
    done = prepare(tmp_path, dnf="", git="", sudo='echo "$3"')
    assert (done.returncode, done.stderr) == (0, "Installing bubblewrap.\ndnf install -y bubblewrap\n")


def test_make_goes_on_without_bubblewrap_since_docker_may_serve(tmp_path):
    done = prepare(tmp_path, git="")
    assert (done.returncode, done.stderr) == (0, "Could not install bubblewrap. Have root do that\n")
