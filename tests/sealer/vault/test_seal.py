"""Sealed versions, and the folder that holds them."""

import os
import subprocess
import sys

import pytest

from harness.errors import CheckError, InputError, NewerFormatError, VaultError
from harness.sandbox import Runtime
from sealer.vault import open_vault, resolve
from sealer.vault.local import LocalVault
from sealer.vault.protocol import FetchHistory, ListSets
from tests.support import FIXED, ROOT, toy, write_set
from tests.support.sealed_host import MARKER, grading, marked, opening, sealing


def test_a_correction_is_a_new_version_and_the_old_one_stays(local):
    before = local.store.taskset("toy@1")
    same = local.ask(sealing(marked("sum"), marked("add")))
    corrected = local.ask(sealing(toy("add"), toy("new"))).set

    assert (same.new, same.set.ref) == (False, "toy@1")
    assert (corrected.ref, corrected.reason) == ("toy@2", "edited add; added new; dropped sum")
    assert corrected.runtime == Runtime.resolve()
    assert local.ask(sealing(toy("add"), reason="too easy")).set.reason == "too easy"
    assert LocalVault(local.store.folder).store.taskset("toy@1") == before


def test_a_set_with_one_invalid_task_is_not_sealed(local):
    lax = toy("lax", fixes={"wrong-abs": {"calc.py": FIXED + "\n"}})
    with pytest.raises(CheckError, match="lax: the wrong fix `wrong-abs` passes"):
        local.ask(sealing(marked(), lax))
    assert [info.ref for info in local.ask(ListSets()).sets] == ["toy@1"]


def test_an_edited_folder_is_a_new_version_and_undoing_the_edit_gives_the_old(local, tmp_path):
    tasks = write_set(tmp_path / "tasks", marked("add"), marked("sum"))
    issue = tasks / "add/issue.md"
    text, refs = issue.read_text(), []
    for saved in (text, "Sums are wrong.", "\ufeff" + text.replace("\n", "\r\n")):
        issue.write_text(saved)
        refs.append(resolve(local, str(tasks)).ref)
    assert refs == ["toy@1", "toy@2", "toy@1"]


def test_a_fix_that_does_not_apply_is_not_overlooked_in_a_set_that_was_valid(local, tmp_path):
    tasks = write_set(tmp_path / "tasks", marked("add"), marked("sum"))
    (tasks / "add/fixes/wrong-stale.patch").write_text("--- a/calc.py\n+++ b/calc.py\n@@ -1 +1 @@\n-a\n+b\n")
    with pytest.raises(CheckError, match="`wrong-stale` does not apply"):
        resolve(local, str(tasks))


def test_no_run_opens_on_a_set_that_was_sealed_with_another_python(local):
    entry = local.store.seal("toy")
    older = entry["set"] | {"version": 2, "runtime": entry["set"]["runtime"] | {"python": "3.8"}}
    with local.store.ledger.current():
        local.store.ledger.append("seal", set=older, records=entry["records"])
    with pytest.raises(InputError, match=r"sealed with Python 3\.8"):
        local.ask(opening(set="toy@2"))


def test_only_the_owner_can_enter_a_vault(tmp_path):
    (tmp_path / "made by hand").mkdir(0o755)
    for name in ("made by hand", "new/vault"):
        assert LocalVault(tmp_path / name).store.folder.stat().st_mode & 0o777 == 0o700


def test_a_folder_that_is_in_use_is_not_taken_over(tmp_path):
    (tmp_path / "thesis.txt").touch()
    with pytest.raises(InputError, match="not a vault"):
        LocalVault(tmp_path)
    assert os.listdir(tmp_path) == ["thesis.txt"]


def test_a_vault_of_a_newer_format_is_refused(folder):
    (folder / "vault.json").write_text('{"format": 2, "novelty": true}')
    with pytest.raises(NewerFormatError, match="Upgrade"):
        LocalVault(folder)


@pytest.mark.parametrize(
    "place",
    [
        *("bench@127.0.0.1", "http://127.0.0.1", "ssh://", "ssh://a:secret@127.0.0.1", "ssh://127.0.0.1:x"),
        *("ssh:/bench@127.0.0.1", "ssh//127.0.0.1", "127.0.0.1:/srv/vault", "bench@127.0.0.1/vault"),
    ],
)
def test_a_malformed_address_is_refused_without_its_password(place, workdir):
    with pytest.raises(InputError, match="ssh://USER@HOST:PORT") as raised:
        open_vault(place)
    assert "secret" not in str(raised.value)
    assert not os.listdir(workdir)


def test_a_fault_in_grading_is_logged_for_the_owner_and_is_no_verdict(local):
    local.ask(opening())
    task = local.store.task(local.store.seal("toy"), "add")
    object.__setattr__(task, "rubric", type(MARKER, (), {})())  # the error will name it
    with pytest.raises(VaultError, match="owner can read why") as raised:
        local.ask(grading(FIXED))
    assert MARKER not in str(raised.value)
    assert MARKER in local.store.log.read_text()
    assert local.ask(FetchHistory(run="run")).gradings == ()


@pytest.mark.slow
def test_processes_that_create_a_vault_and_write_at_once_leave_one_chain(tmp_path):
    script = (
        "import sys\nfrom sealer.vault import open_vault\nfrom sealer.vault.protocol import Preregister\n"
        "vault = open_vault(sys.argv[1])\n"
        "for n in range(50): vault.ask(Preregister(id=f'{sys.argv[2]}{n}', plan='0' * 64))"
    )
    writers = [subprocess.Popen([sys.executable, "-c", script, tmp_path, name], cwd=ROOT) for name in "abc"]
    assert [writer.wait() for writer in writers] == [0, 0, 0]
    ledger = LocalVault(tmp_path).store.ledger
    with ledger.current():
        assert [entry["entry"] for entry in ledger.entries["prereg"]] == list(range(1, 151))
        assert len({entry["id"] for entry in ledger.entries["prereg"]}) == 150
