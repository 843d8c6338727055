"""`verify` after a record is edited, deleted or swapped: carelessly, and by someone who has read the code."""

import json
import shutil
from pathlib import Path

import pytest

import runner
from harness.errors import InputError
from harness.records import digest
from harness.tree import File
from runner.plan.prereg import preregister
from runner.records import Cell
from runner.store import RunFolder
from tests.support import FIXED, TEMPTING
from tests.support.lab import ODD, Agent, Lab, forge, ids

WON, LOST = Path("run/cells/new/t1/1"), Path("run/cells/old/t1/1")


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    """An exploratory run; then two runs of one plan, the second of them corrected."""
    folder = tmp_path_factory.mktemp("verify")
    with pytest.MonkeyPatch.context() as monkeypatch:
        lab = Lab(folder, monkeypatch)
        lab.taskset(ids(1))
        agents = {"new": Agent(text=ODD), "old": Agent(solves=())}
        lab.run("explored", **agents)
        lab.experiment(**agents, rule="wins", wins=1)
        lab.run("corrected", **agents)
        lab.tighten()
        runner.regrade("corrected")
        assert preregister("runner.toml", agents).amendment == 1
    return folder


@pytest.fixture(autouse=True)
def copies(originals, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(originals, tmp_path / "copy"))


def problems(run="run"):
    found = runner.verify(run)
    assert found.ok == (not found.problems)
    return "\n".join(found.problems)


def replace(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def swap(first, second):
    first.rename("held")
    second.rename(first)
    Path("held").rename(second)


def solve(scoring):
    scoring["graded"]["verdict"] |= {"status": "solved", "reason": "passed"}


def blob(text):
    return Path("run/blobs", File(text.encode()).sha)


@pytest.mark.parametrize("run", ["explored", "run", "corrected"])
def test_a_copy_of_an_untouched_run_verifies(run):
    assert runner.verify(run).model_dump() == {
        "ok": True,
        "complete": True,
        "problems": (),
        "ledger": "checked",
    }


CARELESS = {
    "edited verdict": (lambda: replace(LOST / "verdict-1.json", '"failed"', '"solved"'), "checksum"),
    "edited tree": (lambda: blob(TEMPTING).write_text(FIXED), "does not match its hash"),
    "edited plan": (lambda: replace(Path("run/run.json"), '"wins": 1', '"wins": 2'), "checksum"),
    "edited issue": (lambda: replace(Path("run/tasks/t1.json"), "wrong sums", "bad sums"), "checksum"),
    "deleted verdict": (lambda: (LOST / "verdict-1.json").unlink(), "verdict-1.json is missing"),
    "deleted attempt": (lambda: (LOST / "attempt-1.json").unlink(), "attempt-1.json is missing"),
    "deleted cell": (lambda: shutil.rmtree(LOST), "is missing"),
    "deleted tree": (lambda: blob(TEMPTING).unlink(), "is missing"),
    "deleted task": (lambda: Path("run/tasks/t1.json").unlink(), "t1.json"),
    "emptied verdict": (lambda: (LOST / "verdict-1.json").write_text(""), "was changed"),
    "swapped verdicts": (lambda: swap(WON / "verdict-1.json", LOST / "verdict-1.json"), "another cell"),
    "swapped attempts": (lambda: swap(WON / "attempt-1.json", LOST / "attempt-1.json"), "another cell"),
    "swapped cells": (lambda: swap(WON, LOST), "another cell"),
    "added repeat": (lambda: shutil.copytree(WON, WON.with_name("2")), "not a planned cell"),
    "second try": (lambda: shutil.copy(WON / "attempt-1.json", LOST / "attempt-2.json"), "attempted again"),
    "forged verdict": (lambda: forge(LOST / "verdict-1.json", solve), "solved of old was recorded as 0"),
    "forged time": (lambda: forge(WON / "attempt-1.json", lambda a: a.update(seconds=0)), "was changed"),
    "forged issue": (lambda: forge("run/tasks/t1.json", lambda t: t.update(issue="Hi")), "sealed digest"),
    "forged tasks": (lambda: forge("run/run.json", lambda r: r.update(tasks=["t9"])), "does not have"),
    "forged figure": (
        lambda: forge("run/summaries/1.json", lambda s: s["figures"].update(decision="REVERT")),
        "decision was recorded as REVERT",
    ),
}


@pytest.mark.parametrize("name", CARELESS)
def test_a_changed_record_is_found_offline(name):
    change, said = CARELESS[name]
    change()
    found = runner.verify("run")
    assert any(said in problem and "ledger" not in problem for problem in found.problems), found


def lower_the_bar(run):
    lock = run["registration"]["lock"]
    lock["meaning"]["prereg"]["prediction"] = "Just what happened."
    lock["hash"] = digest(lock["meaning"])


def borrow_the_fix():
    won = json.loads((WON / "attempt-1.json").read_text())
    shutil.copy(WON / "attempt-1.json", LOST)
    forge(LOST / "verdict-1.json", lambda scoring: scoring["graded"].update(tree=won["tree"]))


def undo_the_correction():
    cell = Path("corrected/cells/new/t1/1")
    (cell / "verdict-2.json").unlink()


def reorder_the_verdicts():
    cell = Path("corrected/cells/new/t1/1")
    swap(cell / "verdict-1.json", cell / "verdict-2.json")


def plan_afterwards():
    registration = json.loads(Path("run/run.json").read_text())["registration"]
    forge("explored/run.json", lambda run: run.update(registration=registration))


THOROUGH = {
    "verdict": ("run", lambda: forge(LOST / "verdict-1.json", solve), "no such verdict"),
    "tree": ("run", borrow_the_fix, "no such verdict"),
    "lock": ("run", lambda: forge("run/run.json", lower_the_bar), "another plan"),
    "arm": (
        "run",
        lambda: forge("run/run.json", lambda r: r["plan"]["budget"].update(calls=1)),
        "another plan",
    ),
    "plan removed": (
        "run",
        lambda: forge("run/run.json", lambda r: r.update(registration=None)),
        "another plan",
    ),
    "plan added": ("explored", plan_afterwards, "another plan"),
    "id": ("run", lambda: forge("run/run.json", lambda r: r.update(id="other")), "has no run other"),
    "second run": (
        "corrected",
        lambda: forge("corrected/run.json", lambda r: r["receipt"].update(same_plan=0)),
        "run 2 of its plan",
    ),
    "correction undone": ("corrected", undo_the_correction, "the run stands on"),
    "verdicts reordered": ("corrected", reorder_the_verdicts, "its first verdict, solved"),
}


@pytest.mark.parametrize("name", THOROUGH)
def test_a_forgery_with_no_summary_left_to_contradict_it_is_still_found(name):
    run, change, said = THOROUGH[name]
    change()
    shutil.rmtree(f"{run}/summaries")
    assert said in problems(run)


def test_a_cell_that_was_deleted_and_run_again_is_found(tmp_path, monkeypatch):
    lab = Lab(tmp_path, monkeypatch)
    lab.taskset(ids(1))
    lab.run(a=Agent(solves=()))
    for folder in ("run/cells", "run/summaries"):
        shutil.rmtree(folder)
    result = runner.resume("run", {"a": Agent()})
    assert "already graded another attempt" in result.warnings[0]
    assert RunFolder.open("run").cell(Cell("a", "t1", 1)).gradings(0)[0].purpose == "regrade"
    assert "its first verdict, failed" in problems()


def test_without_its_vault_a_run_is_checked_offline_and_says_so():
    forge("run/run.json", lambda run: run["options"].update(vault=str(Path("gone").absolute())))
    shutil.rmtree("run/summaries")
    found = runner.verify("run")
    assert found.ok and found.ledger.startswith("not checked: There is no vault")
    with pytest.raises(InputError, match="There is no vault"):
        runner.verify("run", vault="mistyped")
    assert not Path("gone").exists() and not Path("mistyped").exists()
