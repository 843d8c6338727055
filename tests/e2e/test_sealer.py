"""`sealer grade`, `seal`, `sets`, `ledger`, `show` and `authorize`, as a user runs them."""

import json
import os
import shlex
from pathlib import Path

import pytest

from harness import patches
from harness.guest.folder import MAX_BYTES
from sealer.vault.local import LocalVault
from sealer.vault.protocol import Preregister
from tests.support import BIN, BROKEN, FIXED, TEMPTING, cli, cli_json, edited, toy, write_set
from tests.support.sealed_host import MARKER, grading, marked, opening, sealed_vault
from tests.support.sshd import new_key, public

pytestmark = [pytest.mark.usefixtures("workdir", "default_kind"), pytest.mark.slow]


@pytest.fixture
def tasks(workdir):
    return write_set(workdir / "my tâches", marked())


@pytest.fixture
def vault(workdir):
    """The default vault, holding toy@1."""
    return LocalVault(sealed_vault(Path(os.environ["FIXSEAL_HOME"], "vault")))


def patch(code):
    repo = toy().repo
    Path("my.patch").write_bytes(patches.diff(repo, edited(repo, {"calc.py": code})))
    return "--patch", "my.patch"


def test_grade_takes_a_worktree_or_a_patch_in_each_sandbox(tasks, kind):
    marked().fixed().write(Path("work tree"))
    solved = cli("sealer", "grade", tasks, "add", "--worktree", "work tree", "--sandbox", kind)
    failed = cli_json("sealer", "grade", tasks, "add", *patch(TEMPTING), "--sandbox", kind, status=1)
    assert solved.stdout == "solved (passed; 4 of 4 required tests passed)\n"
    assert (failed["status"], failed["reason"], failed["passed"]) == ("failed", "tests_failed", 3)


def test_grade_says_what_it_left_out_of_a_worktree(tasks):
    marked().fixed().write(Path("work"))
    Path("work/.git").mkdir()
    Path("work/away").symlink_to("../tasks")
    Path("work", *"a" * 51).mkdir(parents=True)
    said = cli("sealer", "grade", tasks, "add", "--worktree", "work").stderr
    assert "left out away" in said
    assert "nested more than 50 folders deep" in said
    assert ".git" not in said


def test_grade_names_failed_tests_only_when_asked(tasks):
    command = "sealer", "grade", tasks, "add", *patch(BROKEN)
    plain = cli(*command, status=1)
    assert "unchanged" in plain.stdout
    assert MARKER not in plain.stdout + plain.stderr + cli(*command, "--json", status=1).stdout
    assert f"::test_{MARKER}" in cli(*command, "--details", status=1).stdout
    assert len(cli_json(*command, "--details", status=1)["failures"]) == 3


def test_grade_on_a_sealed_set_is_recorded_and_points_to_its_details(vault):
    done = cli("sealer", "grade", "toy@1", "add", *patch(BROKEN), "--details", status=1)
    assert MARKER not in done.stdout + done.stderr
    assert "`sealer show 3`" in done.stdout
    assert MARKER in cli("sealer", "show", "3").stdout
    assert cli_json("sealer", "grade", "toy", "add", *patch(FIXED), "--vault", vault.place)["passed"] == 4
    assert vault.ask(opening()).uses["add"].gradings == 2


def test_a_patch_that_cannot_be_applied_fails_with_the_cause(tasks):
    Path("stale.patch").write_text("--- a/calc.py\n+++ b/calc.py\n@@ -1 +1 @@\n-nothing like it\n+x\n")
    with open("huge.patch", "wb") as file:
        file.truncate(100 * MAX_BYTES)
    for name, cause in ("stale.patch", "calc.py"), ("huge.patch", "limit of 64 MB"):
        found = cli_json("sealer", "grade", tasks, "add", "--patch", name, status=1)
        assert found["reason"] == "bad_submission"
        assert cause in found["output"]


def test_grade_is_void_when_the_sandbox_or_the_host_is_missing(tasks, workdir):
    command = "sealer", "grade", tasks, "add", *patch(FIXED)
    for flags, env, cause in [
        (("--sandbox", "docker"), {"DOCKER_HOST": f"unix://{workdir}/none"}, "Docker"),
        (("--vault", "ssh://127.0.0.1"), {"FIXSEAL_SSH_COMMAND": "false"}, "Cannot reach"),
    ]:
        found = cli_json(*command, *flags, env=env, status=3)
        assert (found["status"], found["reason"]) == ("void", "infrastructure")
        assert cause in found["output"]


def test_a_machine_without_git_does_not_fail_the_patch(vault):
    done = cli("sealer", "grade", "toy", "add", *patch(FIXED), env={"PATH": str(BIN)}, status=2)
    assert "git is not installed" in done.stderr


def test_grade_gives_no_verdict_on_a_task_whose_own_fix_fails(workdir):
    tasks = write_set(workdir / "tasks", toy(fixes={"reference": {"calc.py": TEMPTING}}))
    done = cli("sealer", "grade", tasks, "add", *patch(FIXED), status=1)
    assert (done.stdout, "not a valid task" in done.stderr) == ("", True)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("grade toy add", "one of --worktree"),
        ("grade toy add --worktree . --patch my.patch", "one of --worktree"),
        ("grade toy add --patch none.patch", "does not exist"),
        ("grade toy adx --patch my.patch", "Did you mean `add`"),
        ("grade toy ../add --patch my.patch", "is not a name"),
        ("grade toi add --patch my.patch", "Did you mean `toy`"),
        ("grade toy add --patch my.patch --sandbox dokker", "Did you mean `docker`"),
        ("grade toy add --patch my.patch --vault typo", "no vault at typo"),
        ("validate toy --vault typo", "no vault at typo"),
        ("sets --vault typo", "no vault at typo"),
        ("ledger --vault typo", "no vault at typo"),
        ("show 1 --vault typo", "no vault at typo"),
        ("show 1", "no grading for `1`"),
        ("show 0", "no grading for `0`"),
        ("show 1 --vault ssh://127.0.0.1", "on the sealed host itself"),
        ("seal typo", "not a shipped set or a folder"),
    ],
)
def test_bad_usage_exits_2_with_the_cause(vault, arguments, cause):
    patch(FIXED)
    assert cause in cli("sealer", *arguments.split(), status=2).stderr
    assert os.listdir() == ["my.patch"]


def test_seal_makes_versions_that_sets_lists_and_validate_checks(tasks):
    assert "Sealed toy@1" in cli("sealer", "seal", tasks, "--vault", "v").stdout
    assert "Already sealed as toy@1" in cli("sealer", "seal", tasks, "--vault", "v").stdout
    (tasks / "add/issue.md").write_text("Sums are wrong.")
    second = cli_json("sealer", "seal", tasks, "--vault", "v", "--reason", "a clearer issue")["set"]
    (tasks / "add/fixes/wrong-abs.patch").unlink()
    assert "was not sealed" in cli("sealer", "seal", tasks, "--vault", "v", status=1).stderr

    assert cli_json("sealer", "sets", "--vault", "v")["sets"][1:] == [second]
    last = cli("sealer", "sets", "--vault", "v").stdout.splitlines()[-1]
    assert last.startswith("toy@2") and last.endswith("a clearer issue")
    assert cli_json("sealer", "validate", "toy@2", "--vault", "v")["digest"] == second["digest"]


def test_show_picks_gradings_by_run_and_by_parts_of_the_cell(vault):
    vault.ask(opening(tasks=("add", "sum")))
    for cell, code in ("bare/add/1", BROKEN), ("seat/add/1", FIXED), ("seat/sum/1", TEMPTING):
        vault.ask(grading(code, cell, task=cell.split("/")[1]))

    def shown(*arguments):
        return [(found["cell"], len(found["failures"])) for found in cli_json("sealer", "show", *arguments)]

    assert shown("run") == [("bare/add/1", 3), ("seat/add/1", 0), ("seat/sum/1", 1)]
    assert shown("run", "seat/sum") == shown("5") == [("seat/sum/1", 1)]
    assert "test_negative" in cli("sealer", "show", "run", "sum").stdout


def test_ledger_prints_a_line_for_each_entry_whatever_a_runner_wrote(vault):
    vault.ask(Preregister(id="P\n9  forged\x1b[2J", plan="a" * 64))
    vault.ask(opening(lock="a" * 64))
    end = vault.ask(grading(FIXED)).stamp.hash
    _, *rows, last = cli("sealer", "ledger").stdout.splitlines()

    assert [row.split()[2] for row in rows] == ["seal", "prereg", "run", "grading"]
    assert rows[1].endswith(r"P 9 forged\x1b[2J aaaaaaaaaaaa")
    assert rows[3].endswith("run bare/add/1 cell: solved (passed)")
    assert last == f"The chain of 4 entries is intact. It ends in {end}."
    entries = list(map(json.loads, vault.store.ledger.path.read_text().splitlines()))
    assert cli_json("sealer", "ledger") == {"intact": True, "hash": end, "entries": entries}


def test_an_edited_or_shortened_ledger_exits_4_in_every_command(vault):
    assert cli_json("sealer", "ledger", env={"FIXSEAL_HOME": "empty"})["entries"] == []
    vault.ask(opening())
    vault.ask(grading(BROKEN))
    path = vault.store.ledger.path
    text = path.read_text()
    path.write_text(text.replace('"failed"', '"solved"'))
    for command in (["ledger"], ["sets"], ["show", "run"], ["grade", "toy", "add", *patch(FIXED)]):
        assert "breaks at line 3" in cli("sealer", *command, status=4).stderr
    path.write_text("".join(text.splitlines(keepends=True)[:2]))
    assert "lost its end" in cli("sealer", "ledger", status=4).stderr


def test_authorize_takes_one_public_key_however_it_was_saved(workdir):
    key, env = new_key(workdir / "key"), {"HOME": str(workdir)}
    Path("saved.pub").write_text(f"\ufeff{public(key)}\r\n")
    Path("two.pub").write_text(f"{public(key)}\n{public(key)}\n")
    line = cli("sealer", "authorize", "saved.pub", "--vault", "my vault", env=env).stdout

    options, command, rest = line.split('"')
    assert (options, rest) == ("restrict,command=", f" {public(key)}\n")
    assert shlex.split(command)[-4:] == [str(BIN / "sealer"), "serve", "--vault", str(workdir / "my vault")]
    for bad in ("key", "two.pub"):
        done = cli("sealer", "authorize", bad, env=env, status=2)
        assert (done.stdout, "not one OpenSSH public key" in done.stderr) == ("", True)


def test_authorize_refuses_a_key_that_has_a_full_login(workdir):
    key = new_key(workdir / "key")
    Path(".ssh").mkdir()
    Path(".ssh/authorized_keys").write_text(f"# {public(key)}\n{public(key)}\n")
    done = cli("sealer", "authorize", "key.pub", env={"HOME": str(workdir)}, status=2)
    assert (done.stdout, "Line 2 of" in done.stderr) == ("", True)
