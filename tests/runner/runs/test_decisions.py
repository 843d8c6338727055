"""From a lock to a decision, through real runs."""

import shutil
from pathlib import Path

import pytest

import runner
from harness.errors import InputError, MismatchError
from runner.plan.prereg import preregister
from runner.report.terminal import result_text
from tests.support import cli
from tests.support.lab import ODD, Agent, ids

pytestmark = pytest.mark.slow
WINS = {"rule": "wins", "wins": 1}


def outcome(decision):
    return decision.outcome, decision.label


def test_better_keeps_six_wins_and_a_dropped_task_changes_only_the_corrected_decision(lab):
    lab.taskset(ids(6))
    result = lab.experiment(Agent(), Agent(solves=()), predicted={"new": 0.8})
    assert (outcome(result.decision), result.exploratory, result.warnings) == (("KEEP", "shown"), False, ())
    assert result.arms["new"].predicted == 0.8 and "80.0%" in result_text(result)

    result = runner.regrade("run", drop=["t6"], reason="its issue is ambiguous")
    assert (result.decision.outcome, result.corrected_decision.outcome) == ("KEEP", "REVERT")
    assert [arm.solved + arm.failed for arm in result.arms.values()] == [5, 5]
    assert "its issue is ambiguous" in result_text(result)
    assert runner.verify("run").ok


def test_a_control_at_the_ceiling_is_named(lab):
    lab.taskset(ids(6))
    result = lab.experiment(Agent(solves=()), Agent())
    assert outcome(result.decision) == ("REVERT", "harm shown")
    assert "control is at the ceiling" in result.warnings[0]


@pytest.mark.parametrize(
    ("measure", "cost", "expected"),
    [
        ("calls", None, ("KEEP", "shown")),
        ("cost", 2, ("REVERT", "not shown")),
        ("cost", None, (None, "unknown cost")),
    ],
)
def test_cheaper_reads_the_measure_that_it_names(lab, measure, cost, expected):
    lab.taskset(ids(2))
    new, old = Agent(calls=1, cost=cost), Agent(calls=3, cost=1)
    assert outcome(lab.experiment(new, old, rule="cheaper", margin=0.7, measure=measure).decision) == expected


def test_an_outage_gives_no_decision_until_it_is_resumed(lab):
    lab.taskset(ids(2))
    result = lab.experiment(Agent(), Agent(voids=["t1"]), **WINS)
    assert outcome(result.decision) == (None, "incomplete")
    with pytest.raises(InputError, match="only CONTINUE"):
        runner.next_batch("run")
    assert runner.resume("run", {"new": Agent(), "old": Agent()}).decision.outcome == "REVERT"


def test_crashes_that_could_change_the_decision_withhold_it(lab):
    lab.taskset(ids(2))
    result = lab.experiment(Agent(), Agent(crashes=["t1"]), **WINS)
    assert (result.complete, result.arms["old"].failed) == (True, 1)
    assert outcome(result.decision) == (None, "crashes")


def test_a_second_run_and_an_amendment_after_a_run_both_say_so(lab):
    lab.taskset(ids(1))
    assert lab.experiment(Agent(), Agent(), **WINS).prereg.earlier_runs == 0
    second = lab.experiment(Agent(), Agent(solves=()), out="second", **WINS)
    assert "run 2 of the same plan" in result_text(second)
    third = lab.experiment(Agent(), Agent(), out="third", **WINS, prediction="It is no worse.")
    assert "amended (amendment 1), after 2 runs" in result_text(third)


def test_a_correction_leaves_the_decision_and_puts_another_beside_it(lab):
    lab.taskset(ids(1))
    assert lab.experiment(Agent(text=ODD), Agent(solves=()), **WINS).decision.outcome == "KEEP"
    lab.tighten()
    result = runner.regrade("run", reason="large sums were not tested")
    assert (result.decision.outcome, result.corrected_decision.outcome) == ("KEEP", "REVERT")
    assert "Corrected decision: REVERT" in result_text(result)


def test_the_next_batch_follows_a_corrected_one_and_both_decisions_pool_it(lab):
    lab.taskset(ids(2))
    lab.taskset(ids(1, first=3), "more")
    agents = {"new": Agent(solves=["t1", "t3"], text=ODD), "old": Agent(solves=())}
    assert lab.experiment(**agents, **WINS, batches=["set", "more"]).decision.outcome == "CONTINUE"
    runner.regrade("run", drop=["t1"], reason="its tests are weak")
    lab.tighten("t1")
    runner.regrade("run")

    result = runner.next_batch("run", agents, out="runs/second")
    assert (result.decision.batch, [cell.task for cell in result.cells]) == (2, ["t3", "t3"])
    assert (result.decision.outcome, result.corrected_decision.outcome) == ("KEEP", "REVERT")
    assert runner.verify("runs/second").problems == ()
    with pytest.raises(InputError, match="is KEEP"):
        runner.next_batch("runs/second", agents)


def test_a_plan_cannot_be_amended_between_its_batches(lab):
    lab.taskset(ids(1))
    lab.taskset(ids(1, first=2), "more")
    agents, batches = {"new": Agent(), "old": Agent(solves=())}, {"batches": ["set", "more"]}
    lab.experiment(**agents, **WINS, **batches)
    lab.config(prereg=batches)
    with pytest.raises(MismatchError, match=r"prereg\.rule"):
        runner.next_batch("run", agents)
    preregister("runner.toml", agents)
    with pytest.raises(MismatchError, match="amended after its last batch"):
        runner.next_batch("run", agents)
    assert agents["new"].seen == {"t1": 1}


def test_a_plan_binds_to_the_first_version_that_is_sealed_after_it(lab):
    agents = {"new": Agent(), "old": Agent(solves=())}
    lab.config(taskset=lab.name(), prereg=WINS)
    assert preregister("runner.toml", agents).sets == {lab.name(): None}
    with pytest.raises(InputError, match="is not a folder"):
        lab.run(**agents)
    for count in (1, 2):
        cli("sealer", "seal", lab.taskset(ids(count)))
    result = lab.run(**agents)
    assert (result.provenance.taskset, result.prereg.amendment) == (f"{lab.name()}@1", 0)
    assert "locked before the task set existed" in result_text(result)
    assert runner.verify("run").problems == ()


def test_a_folder_that_a_plan_awaited_cannot_be_swapped_for_another(lab):
    agents, folder = {"new": Agent(), "old": Agent()}, lab.name()
    lab.config(taskset=folder, prereg=WINS)
    preregister("runner.toml", agents)
    lab.taskset(ids(2)).rename(folder)
    assert not runner.dry_run(agents=agents).exploratory
    shutil.rmtree(f"{folder}/t2")
    with pytest.raises(MismatchError, match="task sets"):
        runner.dry_run(agents=agents)
    Path(folder, "taskset.toml").write_text(f'name = "{lab.name("other")}"')
    with pytest.raises(MismatchError, match="awaits a set named"):
        runner.dry_run(agents=agents)
