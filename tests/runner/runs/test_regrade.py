"""Corrections add verdicts, and change no record."""

import shutil
from pathlib import Path

import pytest

import runner
from harness.errors import InputError, MismatchError
from runner.records import Cell
from runner.store import RunFolder
from tests.support.lab import ODD, Agent, Lab, contents, ids, statuses


@pytest.fixture
def lab(tmp_path, monkeypatch):
    lab = Lab(tmp_path, monkeypatch)
    lab.taskset(ids(2))
    lab.agent = Agent(text=ODD)
    lab.run(a=lab.agent)
    return lab


def test_a_corrected_test_gives_a_second_verdict_with_its_date_and_reason(lab):
    before = contents("run/cells")
    lab.tighten()
    with pytest.raises(MismatchError, match="runner regrade"):
        runner.resume("run")
    result = runner.regrade("run", reason="large sums were not tested")

    [correction] = result.corrections
    assert (correction.reason, correction.time >= result.created) == ("large sums were not tested", True)
    assert [(str(c.cell), c.before, c.after, c.reason) for c in correction.changed] == [
        ("a/t1/1", "solved", "failed", "tests_failed")
    ]
    verdicts = RunFolder.open("run").cell(Cell("a", "t1", 1)).gradings(1)
    assert [graded.verdict.status for graded in verdicts] == ["solved", "failed"]
    assert before.items() <= contents("run/cells").items()
    assert lab.agent.seen == {"t1": 1, "t2": 1}
    assert runner.resume("run").complete and runner.verify("run").problems == ()


def test_a_changed_public_half_is_refused_until_its_task_is_dropped(lab):
    Path("set/t2/issue.md").write_text("`add` subtracts: change the sign (t2).")
    before = contents("run")
    with pytest.raises(MismatchError, match=r"public half .* of t2"):
        runner.regrade("run")
    assert contents("run") == before
    assert statuses(runner.regrade("run", "set", "a bad issue", ["t2"])) == {"a/t1/1": "solved"}
    assert runner.verify("run").problems == ()


def test_a_drop_needs_a_reason_a_known_task_and_one_to_be_left(lab):
    for drop, reason, cause in (
        (["t1"], " ", "needs a --reason"),
        (["t9"], "faulty", "no task `t9`"),
        (["t1", "t2"], "faulty", "every task"),
    ):
        with pytest.raises(InputError, match=cause):
            runner.regrade("run", drop=drop, reason=reason)
    assert runner.read("run").corrections == ()


def test_a_regrade_that_did_not_finish_never_counts(lab):
    shutil.copytree("run", "copy")
    lab.tighten()
    runner.regrade("copy")
    shutil.copy("copy/cells/a/t1/1/verdict-2.json", "run/cells/a/t1/1")  # all that a killed regrade left

    assert statuses(runner.read("run"))["a/t1/1"] == "solved"
    assert runner.verify("run").problems == ()
    assert statuses(runner.regrade("run", drop=["t2"], reason="faulty")) == {"a/t1/1": "solved"}
    assert runner.verify("run").problems == ()


def test_a_regrade_says_when_the_set_has_not_changed(lab, capsys):
    runner.regrade("run")
    assert "already graded this run" in capsys.readouterr().err
    lab.tighten()
    runner.regrade("run")
    assert "already graded this run" not in capsys.readouterr().err


def test_a_mistyped_run_or_set_is_offered_the_nearest(lab):
    shutil.copytree("run", "runs/pilot")
    for typed, meant in (("lastest", "latest"), ("runs/pilto", "pilot")):
        with pytest.raises(InputError, match=f"Did you mean `{meant}`"):
            runner.regrade(typed)
    with pytest.raises(InputError, match="Did you mean `set`"):
        runner.regrade("run", "sett/")
