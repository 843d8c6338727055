"""The SSH client, against a real sshd."""

import shlex
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from harness.errors import InputError, VaultError
from sealer.vault import open_vault
from sealer.vault.authorize import authorized_line
from sealer.vault.protocol import FetchHistory, ListSets
from tests.support import BROKEN, FIXED
from tests.support.sealed_host import grading, marked, opening, sealing, wait_until
from tests.support.sshd import new_key, public

pytestmark = pytest.mark.slow


@pytest.fixture
def vault(host):
    with closing(open_vault(host.address)) as opened:
        yield opened


@pytest.fixture
def sets(host, monkeypatch):
    """List the sets through another ssh command."""

    def ask(command, folder=""):
        monkeypatch.setenv("FIXSEAL_SSH_COMMAND", command)
        with closing(open_vault(host.address + folder)) as opened:
            return [info.ref for info in opened.ask(ListSets()).sets]

    return ask


def asleep(seconds, code=FIXED):
    return f"import time\ntime.sleep({seconds})\n{code}"


def test_gradings_share_one_connection_and_pass_a_slow_one(vault, host):
    vault.ask(opening())
    codes = [FIXED, BROKEN] * 20
    with ThreadPoolExecutor(len(codes) + 1) as pool:
        slow = pool.submit(vault.ask, grading(asleep(1000), "slow"))
        graded = list(pool.map(lambda n: vault.ask(grading(codes[n], str(n))), range(len(codes))))
        assert not slow.done()
        vault.close()
        with pytest.raises(VaultError, match="closed"):
            slow.result()
    assert [(g.cell, g.verdict.status) for g in graded] == list(
        zip(map(str, range(40)), ["solved", "failed"] * 20, strict=True)
    )
    assert host.sshd.logins == 1


@pytest.mark.parametrize("mishap", ["kill_workers", "drop_connections"])
def test_gradings_in_flight_outlive_their_connection_and_are_recorded_once(vault, host, mishap):
    vault.ask(opening())
    with ThreadPoolExecutor(4) as pool:
        asked = [pool.submit(vault.ask, grading(asleep(3, code), code)) for code in (FIXED, BROKEN)]
        quick = vault.ask(grading(FIXED, "quick"))
        assert getattr(host.sshd, mishap)()
        graded = [future.result() for future in asked]
    assert [(g.purpose, g.verdict.status) for g in graded] == [("cell", "solved"), ("cell", "failed")]
    assert sorted(vault.ask(FetchHistory(run="run")).gradings, key=str) == sorted([quick, *graded], key=str)
    assert host.sshd.logins == 2


def test_a_host_that_stays_away_is_an_error_and_is_used_again_when_it_is_back(vault, host):
    before = vault.ask(ListSets())
    host.sshd.stop()
    with pytest.raises(VaultError, match=r"Cannot reach the vault ssh://.*Connection refused"):
        vault.ask(ListSets())
    host.sshd.start()
    assert vault.ask(ListSets()) == before


def test_the_worker_ends_when_the_runner_leaves(vault, host):
    vault.ask(opening())
    assert host.sshd.workers()
    vault.close()
    wait_until(lambda: not host.sshd.workers())


@pytest.mark.parametrize("known", ["unknown", "changed"])
def test_a_host_key_that_is_not_the_known_one_is_refused_whatever_the_config_says(
    host, sets, tmp_path, known
):
    hosts, config = tmp_path / "hosts", tmp_path / "config"
    text = f"[127.0.0.1]:{host.sshd.port} {public(new_key(tmp_path / 'other'))}\n" * (known == "changed")
    hosts.write_text(text)
    config.write_text("StrictHostKeyChecking no\n")
    with pytest.raises(VaultError, match=r"Host key verification failed\. Check the host's key"):
        sets(host.sshd.client(host.sshd.folder / "runner", hosts, config))
    assert (host.sshd.logins, hosts.read_text()) == (0, text)


def test_a_key_that_the_host_does_not_know_is_told_the_next_step(host, sets, tmp_path):
    with pytest.raises(VaultError, match=r"Permission denied.*your own login.*sealer authorize"):
        sets(host.sshd.client(new_key(tmp_path / "stranger")))


def test_a_config_for_logging_in_by_hand_does_not_get_in_the_way(host, sets, tmp_path):
    config = tmp_path / "config"
    config.write_text(
        "RemoteCommand true\nRequestTTY force\nPermitLocalCommand yes\nLocalCommand echo hello\n"
    )
    assert sets("SOME=setting " + host.sshd.client(host.sshd.folder / "runner", config=config)) == ["toy@1"]


def test_a_run_does_not_ride_on_a_connection_that_the_owner_has_open(host, sets, tmp_path):
    config = tmp_path / "config"
    config.write_text("ControlPath shared\n")
    owner, runner = (host.sshd.client(host.sshd.folder / key, config=config) for key in ("owner", "runner"))
    with subprocess.Popen([*shlex.split(owner), "-MN", host.address], cwd=tmp_path) as master:
        try:
            wait_until((tmp_path / "shared").exists)
            assert sets(f"cd {tmp_path} && {runner}") == ["toy@1"]
            assert host.sshd.logins == 2
        finally:
            master.terminate()


def test_what_a_login_script_prints_is_ignored(host, sets):
    noise = r"""printf 'Welcome \377\n5\n"fixseal protocol"\n{"id":null}\n{"id":[]}\n{"id":1}\nno line end'"""
    assert sets(host.forcing(f'{noise}\necho "no quota" >&2\nexec "$@"')) == ["toy@1"]


def test_a_version_mismatch_names_both_sides(host, sets):
    with pytest.raises(
        InputError, match=r"host runs fixseal 9\.0 \(protocol 99\), and this is \d.*protocol \d"
    ):
        sets(host.forcing("""echo '{"fixseal": "9.0", "protocol": 99}'; cat"""))


def test_a_worker_that_cannot_start_says_why(host, sets, monkeypatch):
    (host.vault / "vault.json").write_text('{"format": 2}')
    with pytest.raises(VaultError, match=r"has format 2.*Upgrade it\.$"):
        sets(host.runner)
    monkeypatch.setenv("FIXSEAL_REMOTE_SEALER", "/nowhere/sealer")
    with pytest.raises(VaultError, match="Install fixseal there"):
        sets(host.owner)


def test_the_address_picks_the_folder_only_for_the_owner(host, sets):
    assert sets(host.owner, str(host.vault)) == ["toy@1"]
    assert sets(host.runner, "/~/other") == ["toy@1"]
    assert not (host.sshd.folder / "other").exists()
    assert sets(host.owner, "/~/other") == []
    assert (host.sshd.folder / "other/vault.json").exists()


def test_a_runners_key_cannot_seal_even_when_it_asks_as_the_owner(vault, host):
    request = sealing(marked("new"))
    with closing(open_vault(host.address, owner=True)) as as_owner:
        for opened in (vault, as_owner):
            with pytest.raises(InputError, match="owner's own login"):
                opened.ask(request)
    assert len(vault.ask(ListSets()).sets) == 1


def test_a_host_of_the_config_may_have_capitals(host, tmp_path, monkeypatch):
    config = tmp_path / "config"
    config.write_text("Host Sealed\nHostName 127.0.0.1\nHost sealed\nProxyCommand false\n")
    monkeypatch.setenv("FIXSEAL_SSH_COMMAND", host.sshd.client(host.sshd.folder / "runner", config=config))
    with closing(open_vault(host.address.replace("127.0.0.1", "Sealed"))) as opened:
        assert [info.ref for info in opened.ask(ListSets()).sets] == ["toy@1"]


def test_a_client_that_offers_too_many_keys_is_told_to_name_one(host, sets, tmp_path):
    first, *rest = (new_key(tmp_path / f"key{number}") for number in range(7))
    with pytest.raises(VaultError, match=r"Too many authentication failures\. Name one key"):
        sets(host.sshd.client(first) + "".join(f" -i {key}" for key in rest))


def test_the_failure_of_a_jump_host_is_named(host, sets, tmp_path):
    jump = f"{host.sshd.client(new_key(tmp_path / 'stranger'))} -W %h:%p {host.address}"
    with pytest.raises(VaultError, match="Permission denied"):
        sets(f"{host.sshd.client(host.sshd.folder / 'runner')} -o {shlex.quote(f'ProxyCommand={jump}')}")


def test_a_certificate_is_not_taken_for_a_key(tmp_path):
    authority, key = new_key(tmp_path / "authority"), new_key(tmp_path / "key")
    subprocess.run(["ssh-keygen", "-q", "-s", authority, "-I", "runner", f"{key}.pub"], check=True)
    with pytest.raises(InputError, match="is a certificate"):
        authorized_line(tmp_path / "key-cert.pub", tmp_path / "authorized", tmp_path, "vault", None)
