"""Caps, outages, cancellation, and what resume does again."""

import json
import threading
from pathlib import Path

import pytest
from pytest import approx

import runner
from harness.agents.function import Function
from harness.attempt import Job, attempt
from harness.errors import InputError, MismatchError, NewerFormatError
from harness.events import Message
from harness.models import ModelSpec
from harness.sandbox import SandboxSpec
from harness.tool import Budget
from runner.store import RunFolder, find_run
from tests.support import toy, write_set
from tests.support.lab import WRITE_FIX, Agent, contents, fixing, ids, statuses
from tests.support.model_server import ModelServer
from tests.support.processes import running, until


def test_resume_runs_only_the_void_and_the_half_written_cell_and_keeps_what_was_spent(lab):
    lab.taskset(ids(4))
    lab.run(a=Agent(solves=["t1", "t4"], voids=["t3"], cost=1))
    half = Path("run/cells/a/t4/1/attempt-1.json")
    half.write_bytes(half.read_bytes()[:200])
    half.with_name("verdict-1.json").unlink()
    before = contents("run/cells")

    again = Agent(cost=1)
    result = runner.resume("run", {"a": again})
    assert again.seen == {"t3": 1, "t4": 1}
    assert [cell.status for cell in result.cells] == ["solved", "failed", "solved", "solved"]
    assert [cell.spent for cell in result.cells] == [1, 1, 2, 1]
    assert before.items() <= contents("run/cells").items()


def test_attempts_outlive_a_lost_vault_and_are_graded_without_the_agent(lab):
    lab.taskset(ids(1))
    vault = Path("vault")
    result = lab.run(options={"vault": vault}, a=Agent(then=lambda *_: vault.rename("away")))
    assert statuses(result) == {"a/t1/1": "void"} and "vault" in result.cells[0].reason
    with pytest.raises(InputError, match="There is no vault"):
        runner.resume("run")
    Path("away").rename(vault)
    assert statuses(runner.resume("run")) == {"a/t1/1": "solved"}
    assert runner.verify("run").ok


def test_resume_pays_for_nothing_that_its_vault_would_not_grade(lab):
    lab.taskset(ids(1))
    lab.run(a=Agent(voids=["t1"]))
    runner.dry_run("idle", vault="other")
    agent = Agent()
    with pytest.raises(InputError, match="has no run"):
        runner.resume("run", {"a": agent}, vault="other")
    with pytest.raises(InputError, match="Resume from Python"):
        runner.resume("run")
    with pytest.raises(MismatchError, match=r"budget\.calls: 40 -> 80"):
        runner.resume("run", {"a": agent}, calls=80)
    assert not agent.seen


def test_the_order_of_tasks_changes_no_id_and_no_pair(lab):
    write_set(Path("set"), *map(toy, ["t3", "t1", "t2"]), name=lab.name())
    first, second = (
        lab.run(out, {"tasks": tasks}, a=Agent(solves=["t3"]), b=Agent(solves=["t1"]))
        for out, tasks in (("one", ["t3", "t1"]), ("two", ["t1", "t3", "t1"]))
    )
    assert list(statuses(first).items()) == list(statuses(second).items())
    assert first.comparisons == second.comparisons
    assert (first.comparisons[0].won, first.comparisons[0].lost) == (("t3",), ("t1",))
    assert first.provenance.plan_digest == second.provenance.plan_digest


def test_a_runs_cap_holds_with_many_jobs_and_across_resumes(lab):
    lab.taskset(ids(1))
    agent = Agent(cost=1)
    result = lab.run(options={"max_cost": 2.5, "repeats": 5, "jobs": 16}, a=agent)
    assert (agent.seen.total(), result.arms["a"].spent, result.arms["a"].void) == (3, 3, 2)
    assert "its cap is 2.5" in result.warnings[0]
    assert not runner.resume("run", {"a": agent}).complete and agent.seen.total() == 3
    assert runner.resume("run", {"a": agent}, max_cost=10).complete and agent.seen.total() == 5


def test_a_cap_that_cannot_be_kept_stops_the_run(lab):
    lab.taskset(ids(3))
    agent = Agent(cost=None)
    assert "is unknown" in lab.run(options={"max_cost": 5}, a=agent).warnings[0]
    assert agent.seen.total() == 1


def test_a_cells_cap_ends_its_attempt_and_the_last_tree_is_graded(lab):
    def spend(_, repo):
        while True:
            repo.record(cost=0.4)
            repo.call(action="list")

    lab.taskset(ids(1))
    [cell] = lab.run(options={"cost": 1}, a=Agent(cost=0, then=spend)).cells
    assert (cell.status, cell.stop, cell.cost) == ("solved", "cost", approx(1.2))


def test_a_lasting_outage_stops_the_run_and_scores_nothing(lab):
    lab.taskset(ids(1))
    agent = Agent(voids=["t1"])
    result = lab.run(options={"repeats": 50, "jobs": 1}, a=agent)
    assert agent.seen.total() == 20 and "20 cells in a row were void" in result.warnings[0]
    assert (result.arms["a"].failed, result.arms["a"].void, result.arms["a"].rate) == (0, 50, None)


def test_repeats_count_as_one_task_and_every_pair_of_arms_is_adjusted(lab):
    write_set(Path("set"), toy("t1"), toy("t2", family="recovery"), name=lab.name())
    result = lab.run(options={"repeats": 2}, a=Agent(), b=Agent(solves=["t1"]), c=Agent(solves=()))
    a, b = result.arms["a"], result.arms["b"]
    assert (a.low, a.same_tasks_again[0]) == approx((0.3424, 0.5101), abs=1e-4)  # Wilson's 2/2 and 4/4
    assert {name: rate.rate for name, rate in b.families.items()} == {"diagnosis": 1, "recovery": 0}
    assert (b.pass_at[2], b.pass_all[2]) == (0.5, 0.5)
    assert [(c.a, c.b, c.p, c.p_holm) for c in result.comparisons] == [
        ("a", "b", 1, 1),
        ("a", "c", 0.5, 1),
        ("b", "c", 1, 1),
    ]


@pytest.mark.slow
def test_an_attempt_that_is_cancelled_during_a_command_is_a_void_with_its_cost(lab, default_kind):
    cancel, marker, ballots = threading.Event(), f"sleeper-{lab.id}", []

    def agent(issue, repo):
        ballots.append(repo)
        repo.record(cost=0.25)
        repo.call(**WRITE_FIX)
        if len(ballots) == 2:
            repo.call(action="run", command=f"python -c 'import time; time.sleep(30)' {marker}")

    threading.Thread(target=lambda: (until(lambda: running(marker)), cancel.set()), daemon=True).start()
    task, opening = toy().task, (Message(role="user", text="Fix it."),)
    found = attempt(
        Job(task, Function.of(agent), opening, Budget(), SandboxSpec(kind=default_kind), 3), cancel
    )
    assert running(marker), "the attempt waited for its command"
    assert ("stopped" in found.void, found.spent, len(ballots)) == (True, 0.5, 2)
    assert found.tree == found.final(task.repo).digest != task.repo.digest


def test_a_run_has_one_writer_and_a_newer_one_has_none(lab):
    lab.taskset(ids(1))
    lab.run(a=Agent())
    with RunFolder.open("run").writing():
        for command in (runner.resume, runner.regrade):
            with pytest.raises(InputError, match="Another process is writing"):
                command("run")
    Path("run/run.json").write_text(json.dumps({"format": 2}))
    before = contents("run")
    for command in (runner.resume, runner.regrade, runner.verify, runner.read, runner.next_batch):
        with pytest.raises(NewerFormatError, match=r"run\.json has format 2"):
            command("run")
    assert contents("run") == before


def test_what_a_process_left_before_its_run_began_does_not_block_the_folder(lab):
    lab.taskset(ids(1))
    Path("run").mkdir()
    for name in (".lock", ".reserve.partial"):
        Path("run", name).touch()
    assert lab.run(a=Agent()).complete and not Path("run/.reserve.partial").exists()


def test_latest_is_the_run_that_began_last_and_a_damaged_older_one_does_not_hide_it(lab):
    for name, text in {"a": '{"created": "2999"}', "b": '{"created": "2000"}', "c": "{"}.items():
        Path("runs", name).mkdir(parents=True)
        Path("runs", name, "run.json").write_text(text)
    assert find_run("latest") == Path("runs/a")


def test_by_default_a_cell_never_waits_in_ollamas_queue(lab):
    lab.taskset(ids(3))
    with ModelServer(fixing) as server:
        result = runner.evaluate("bare", taskset="set", model="Ollama/any", base_url=server.url, quiet=True)
    assert result.arms["bare"].solved == 3
    assert [request.turn for request in server.requests] == [0, 1] * 3


def test_ollama_is_known_by_its_port_under_any_name():
    assert ModelSpec(name="openai/any", base_url="http://localhost:11434/v1").endpoint.provider.serial


def test_too_many_cells_are_refused_before_the_set_is_validated(lab):
    lab.taskset(ids(51))
    with pytest.raises(InputError, match="1,020,000 cells, more than the limit"):
        runner.evaluate("idle", "reference", taskset="set", repeats=10_000, vault="vault")
    assert not Path("vault").exists()
