"""The commands that put a question to finished runs, or correct them."""

import shutil
from pathlib import Path

import pytest
from pytest import approx

import runner
from harness.errors import InputError, MismatchError
from runner.results import across
from tests.support import cli, cli_json
from tests.support.lab import ODD, Agent, Lab, ids

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    def dawdle(task, repo):
        if task == "t1":
            repo.call(action="list")

    folder = tmp_path_factory.mktemp("analyse")
    with pytest.MonkeyPatch.context() as monkeypatch:
        lab = Lab(folder, monkeypatch)
        lab.taskset(ids(4))
        lab.run("pilot", a=Agent(["t1", "t3", "t4"], ODD, then=dawdle), b=Agent(["t1", "t4"]))
        lab.run("part", {"tasks": ["t1", "t3"]}, a=Agent(["t1"], ODD))
        lab.run("short", {"tasks": ["t1"], "calls": 5}, a=Agent())
        lab.run("outage", {"tasks": ["t1", "t3"]}, a=Agent(voids=["t3"]))
        lab.run("other", {"taskset": lab.taskset(ids(1, first=5), "more")}, a=Agent())
    return folder, lab


@pytest.fixture(autouse=True)
def lab(originals, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(originals[0], tmp_path / "copy"))
    return originals[1]


def test_compare_pairs_arms_on_the_tasks_that_both_runs_have():
    found = cli_json("runner", "compare", "pilot", "part")
    [pair] = found["comparisons"]
    assert (pair["a"], pair["b"], pair["difference"], pair["won"]) == ("pilot:a", "part:a", 0.5, ["t3"])
    assert (found["left_out"], found["arms"]["pilot:a"]["rate"]) == (["t2", "t4"], 1)
    assert "Exploratory" in cli("runner", "compare", "pilot:b", "outage", status=3).stdout


def test_compare_within_one_run_gives_its_own_figures():
    [pair], [own] = across.compare("pilot:a", "pilot:b").comparisons, runner.read("pilot").comparisons
    assert (pair.difference, pair.low, pair.high, pair.p) == (own.difference, own.low, own.high, own.p)


def test_compare_refuses_what_cannot_be_paired():
    assert "calls: 40 -> 5" in cli("runner", "compare", "pilot", "short", status=4).stderr
    with pytest.raises(MismatchError, match="different task sets"):
        across.compare("pilot", "other")
    for second, cause in (("pilot", "Both sides"), ("part:z", "no arm `z`"), ("nowhere", "not a run")):
        with pytest.raises(InputError, match=cause):
            across.compare("pilot", second)


def test_calibrate_ranks_by_rate_then_calls_and_marks_both_ends():
    rows = [line.split() for line in cli("runner", "calibrate", "pilot").stdout.splitlines()[2:6]]
    assert [(row[0], row[2], *row[4:]) for row in rows] == [
        ("t4", "2/2", "1.0", "ceiling"),
        ("t1", "2/2", "1.5", "ceiling"),
        ("t3", "1/2", "1.0"),
        ("t2", "0/2", "1.0", "floor"),
    ]
    assert [t.task for t in across.calibrate(runner.read("pilot"), ("b",)).tasks if t.mark == "floor"] == [
        "t2",
        "t3",
    ]


def test_calibrate_never_puts_a_void_on_the_floor():
    tasks = cli_json("runner", "calibrate", "outage")["tasks"]
    assert [(task["task"], task["rate"], task["mark"]) for task in tasks] == [
        ("t1", 1, "ceiling"),
        ("t3", None, None),
    ]


def test_power_works_from_figures_and_from_a_pilot():
    rows = [line.split()[:2] for line in cli("runner", "power").stdout.splitlines()[-4:]]
    assert rows == [["12", "none"], ["30", "27"], ["100", "15"], ["500", "7"]]
    found = cli_json("runner", "power", "pilot")
    assert (found["disagreement"], found["difference"], found["tasks"]) == approx((0.25, 0.25, 29))
    assert "as a fraction" in cli("runner", "power", "--difference", 10, status=2).stderr
    with pytest.raises(InputError, match="A pilot needs two"):
        across.pilot(runner.read("part"))


def test_regrade_corrects_many_runs_although_one_is_refused(lab):
    lab.tighten()
    done = cli(
        "runner", "regrade", "pilot", "other", "part", "--taskset", "set", "--reason", "big sums", status=4
    )
    assert done.stdout.count("a/t1/1: solved -> failed") == 2 and "big sums" in done.stdout
    assert "error: other: " in done.stderr
    assert [len(runner.read(run).corrections) for run in ("pilot", "other", "part")] == [1, 0, 1]
    assert across.compare("pilot", "part").comparisons[0].won == ("t3",)
    with pytest.raises(MismatchError, match="runner regrade"):
        across.compare("pilot", "outage")


def test_dropping_a_task_with_voids_completes_a_run():
    results = cli_json("runner", "regrade", "pilot", "outage", "--drop", "t3", "--reason", "it is flaky")
    assert [(r["complete"], len(r["cells"]), r["corrections"][0]["dropped"]) for r in results] == [
        (True, 6, ["t3"]),
        (True, 1, ["t3"]),
    ]


def test_an_edited_verdict_or_tree_makes_verify_exit_4():
    assert cli_json("runner", "verify", "pilot") == {
        "ok": True,
        "complete": True,
        "problems": [],
        "ledger": "checked",
    }
    verdict = Path("pilot/cells/a/t2/1/verdict-1.json")
    verdict.write_text(verdict.read_text().replace('"failed"', '"solved"'))
    assert str(verdict) in cli("runner", "verify", "pilot", status=4).stdout
    next(blob for blob in Path("part/blobs").iterdir() if blob.read_text() == ODD).write_text("")
    assert not cli_json("runner", "verify", "part", status=4)["ok"]
