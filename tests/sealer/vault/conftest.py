"""A vault that holds the toy set: as a folder, opened here, and behind a real sshd."""

import pytest

from sealer.vault.local import LocalVault
from tests.support.sealed_host import sealed_host, sealed_vault


@pytest.fixture
def folder(tmp_path, default_kind):
    return sealed_vault(tmp_path / "the vault é")


@pytest.fixture
def local(folder):
    return LocalVault(folder)


@pytest.fixture
def host(folder, tmp_path, monkeypatch):
    with sealed_host(tmp_path / "sshd", folder) as host:
        monkeypatch.setenv("FIXSEAL_SSH_COMMAND", host.runner)
        yield host
