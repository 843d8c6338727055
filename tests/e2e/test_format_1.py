"""A run, a vault and a lock of format 1 open whole. The fixture is never made again: the code must adapt."""

import shutil

import pytest

from harness.sandbox import Runtime
from tests.support import FIXED, ROOT, cli, cli_json


@pytest.fixture(autouse=True)
def stored(workdir):
    shutil.copytree(ROOT / "tests/fixtures/format-1", workdir, dirs_exist_ok=True)


def test_the_run_keeps_its_verdicts_its_decisions_and_its_transcripts():
    result = cli_json("runner", "report", "run", "--html", "page.html")
    solved = {name: arm["solved"] for name, arm in result["arms"].items()}
    assert solved == {"card": 1, "mine": 0, "patches": 1, "idle": 0, "voted": 0}
    assert (result["decision"]["outcome"], result["corrected_decision"]["outcome"]) == ("KEEP", "REVERT")
    assert "+    return a + b if a < 100 else 0" in cli("runner", "show", "run", "card/t1/1").stdout
    assert "Large numbers matter." in cli("runner", "history", ".", "--json").stdout


def test_the_run_verifies_against_the_vault_on_a_machine_with_no_sandbox():
    assert cli_json("runner", "verify", "run", "--vault", "vault", env={"PATH": ""})["ok"]


def test_the_vault_keeps_its_sets_its_ledger_and_its_details(workdir):
    assert [found["version"] for found in cli_json("sealer", "sets", "--vault", "vault")["sets"]] == [1, 2]
    last = cli_json("sealer", "ledger", "--vault", "vault")["entries"][-1]
    assert "test_large" in cli("sealer", "show", last["run"], "card/t1", "--vault", "vault").stdout
    cli("sealer", "derive", "toy@2", "--vault", "vault", "--unseal", "--out", "copy")
    assert "test_large" in (workdir / "copy/t1/hidden/tests/test_hidden.py").read_text()


def test_the_lock_still_matches_its_plan(bubblewrap):
    assert cli_json("runner", "prereg", "check", "runner.toml")["amendment"] == 0


def test_a_sealed_set_still_passes_a_fix_and_fails_the_broken_repo(workdir, default_kind):
    """The stored calibration must suit today's guards. Under another Python, the set is sealed again."""
    sealed = cli_json("sealer", "sets", "--vault", "vault")["sets"][-1]
    same = Runtime(**sealed["runtime"]).matches(Runtime.resolve())
    made = cli_json("sealer", "derive", "toy", "--into", "toy", "--vault", "vault")["sets"][0]["set"]
    assert made == ("toy@2" if same else "toy@3")
    cli("sealer", "export", "public", made, "--vault", "vault", "--out", "public")
    grade = "sealer", "grade", made, "t1", "--worktree", "public/t1/repo", "--vault", "vault"
    assert cli_json(*grade, status=1)["reason"] == "tests_failed"
    (workdir / "public/t1/repo/calc.py").write_text(FIXED)
    assert cli_json(*grade)["status"] == "solved"
