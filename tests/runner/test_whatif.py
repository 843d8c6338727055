"""`runner whatif`, on real runs of a scripted model; and its replay of a log."""

import json
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.events import Attempt, Call, Change, Message, Reply
from harness.tool import Budget
from harness.tree import File, Tree
from runner.runs.whatif import cut
from tests.runner.report.story import environment
from tests.support import BROKEN, FIXED, cli, cli_json, toy, write_set
from tests.support.model_server import ModelServer, Say, steps

LOOK = Say(calls=[{"action": "list"}])
FIX, UNDO = (Say(calls=[{"action": "write", "path": "calc.py", "content": text}]) for text in (FIXED, BROKEN))
SCRIPTS = {
    "early": [FIX],
    "late": [LOOK, LOOK, FIX],
    "undone": [FIX, LOOK, UNDO],
    "endless": [LOOK, FIX, *[LOOK] * 9],
}
CONFIG = """
[model]
name = "openai/scripted"
base_url = "{}"
price = {{ input = 1000, output = 0 }}  # a reply costs 0.1

[arms.voter]
extends = "bare"
vote = 2
"""


def evaluate(root, scripts, *flags, status=0):
    def script(request):
        return steps(*scripts[request.issue.rpartition("(")[2].partition(")")[0]])(request)

    write_set(root / "set", *map(toy, scripts))
    with ModelServer(script) as server:
        (root / "runner.toml").write_text(CONFIG.format(server.url))
        return ask(root, "eval", "--taskset", "set", "--out", "run", *flags, status=status)


def ask(root, *arguments, status=0):
    return cli_json("runner", *arguments, cwd=root, env=environment(root), status=status)


def statuses(found, arm="bare"):
    return {cell["task"]: cell["status"] for cell in found["cells"] if cell["arm"] == arm}


@pytest.fixture(scope="module")
def root(tmp_path_factory, default_kind):
    root = tmp_path_factory.mktemp("whatif")
    result = evaluate(root, SCRIPTS, "--bare", "--arm", "voter", "--calls", 5, "--cost", 1)
    assert statuses(result) == {"early": "solved", "late": "solved", "undone": "failed", "endless": "solved"}
    return root


@pytest.mark.slow
@pytest.mark.parametrize(
    ("limit", "expected"),
    [
        (["--calls", 1], "solved failed solved failed"),
        (["--calls", 2], "solved failed solved solved"),
        (["--calls", 5], "solved solved failed solved"),
        (["--calls", 6], "solved solved failed undetermined"),
        (["--cost", 0.05], "failed failed failed failed"),
        (["--cost", 0.25], "solved failed solved solved"),
        (["--cost", 2], "solved solved failed solved"),
        (["--seconds", 6000], "solved solved failed solved"),
        (["--calls", 9, "--cost", 0.25], "solved failed solved solved"),
    ],
)
def test_each_cell_is_graded_as_it_stood_or_left_undetermined(root, limit, expected):
    assert statuses(ask(root, "whatif", "run", *limit)) == dict(zip(SCRIPTS, expected.split(), strict=True))


@pytest.mark.slow
def test_a_tighter_limit_predicts_a_real_run_under_that_limit(root, tmp_path):
    real = evaluate(tmp_path, SCRIPTS, "--bare", "--calls", 2, "--cost", 1)
    assert statuses(ask(root, "whatif", "run", "--calls", 2)) == statuses(real)
    looser = ask(tmp_path, "whatif", "run", "--cost", 2, "--calls", 5)
    assert looser["arms"]["bare"]["bounds"] == [0.25, 1.0]


@pytest.mark.slow
def test_the_text_gives_the_bounds_and_says_that_behaviour_is_held_fixed(root):
    said = cli("runner", "whatif", "run", "--calls", 6, cwd=root, env=environment(root)).stdout
    assert "50.0% to 75.0%" in said and "Each agent is held to what it did" in said
    assert "bare/endless/1: solved -> undetermined (it was cut short (calls)" in said


@pytest.mark.slow
def test_gradings_go_into_the_ledger_and_the_run_stays_as_it_was(root):
    def contents():
        return {path: path.read_bytes() for path in (root / "run").rglob("*") if path.is_file()}

    before = contents()
    ask(root, "whatif", "run", "--calls", 1)
    entries = map(json.loads, (root / "home/vault/ledger.jsonl").read_text().splitlines())
    graded = {entry["cell"] for entry in entries if entry.get("purpose") == "whatif"}
    assert graded >= {"bare/late/1", "bare/undone/1", "bare/endless/1"}
    assert contents() == before
    assert ask(root, "verify", "run")["ledger"] == "checked"


@pytest.mark.slow
def test_cells_that_stood_at_the_same_tree_share_one_grading(tmp_path, default_kind):
    evaluate(tmp_path, {"late": SCRIPTS["late"]}, "--bare", "-k", 3)
    assert [cell["status"] for cell in ask(tmp_path, "whatif", "run", "--calls", 1)["cells"]] == [
        "failed"
    ] * 3
    entries = map(json.loads, (tmp_path / "home/vault/ledger.jsonl").read_text().splitlines())
    assert [entry["cell"] for entry in entries if entry.get("purpose") == "whatif"] == ["bare/late/1"]


@pytest.mark.slow
def test_a_vote_is_undetermined_once_any_of_its_attempts_would_differ(root):
    found = statuses(ask(root, "whatif", "run", "--calls", 2), "voter")
    assert found == {"early": "solved", "late": "undetermined", "undone": "undetermined", "endless": "solved"}


@pytest.mark.slow
def test_a_void_is_undetermined_and_a_looser_limit_needs_no_vault(root, tmp_path):
    shutil.copytree(root / "run", tmp_path / "run")
    shutil.rmtree(tmp_path / "run/cells/bare/early")
    done = cli("runner", "whatif", tmp_path / "run", "--calls", 6, "--vault", tmp_path / "none", "--json")
    found = json.loads(done.stdout)
    assert (found["complete"], statuses(found)["early"]) == (False, "undetermined")
    assert not (tmp_path / "none").exists()


@pytest.mark.slow
def test_a_mistyped_vault_is_refused_and_not_made(root, tmp_path):
    for command in (
        ("runner", "whatif", root / "run", "--calls", 1),
        ("sealer", "export", "public", "toy", "--out", tmp_path / "public"),
    ):
        assert "There is no vault" in cli(*command, "--vault", tmp_path / "none", status=2).stderr
    assert not (tmp_path / "none").exists()


@pytest.mark.slow
def test_a_cell_that_timed_out_is_the_same_under_another_cap_on_calls(tmp_path, default_kind):
    hang = Say(calls=[{"action": "run", "command": "sleep 50"}])
    result = evaluate(tmp_path, {"hung": [LOOK, FIX, hang]}, "--bare", "--seconds", 8)
    assert [(c["status"], c["stop"], c["calls"]) for c in result["cells"]] == [("solved", "time", 3)]
    attempt = json.loads((tmp_path / "run/cells/bare/hung/1/attempt-1.json").read_text())
    look, fix, _ = (event["at"] for event in attempt["events"] if event["kind"] == "call")
    for limit, expected in [
        (["--calls", 20], "solved"),
        (["--calls", 80], "solved"),
        (["--seconds", 80], "undetermined"),
        (["--seconds", 80, "--calls", 3], "undetermined"),  # the last command would have run for longer
        (["--seconds", 80, "--calls", 2], "solved"),
        (["--seconds", fix], "solved"),
        (["--seconds", (look + fix) / 2], "failed"),
    ]:
        assert statuses(ask(tmp_path, "whatif", "run", *limit)) == {"hung": expected}, limit


@pytest.mark.slow
@pytest.mark.parametrize(
    ("limit", "message"),
    [([], "Give the limit"), (["--calls", 0], "`calls`"), (["--seconds", "nan"], "`seconds`")],
)
def test_a_missing_or_impossible_limit_is_refused(root, limit, message):
    assert message in cli("runner", "whatif", root / "run", *limit, status=2).stderr


def writes(costs, stop="finished", afterwards=False):
    """For each cost: a reply, and a call that writes its own number, a second apart."""
    events = []
    for number, cost in enumerate(costs, 1):
        events += [
            Reply(at=number, message=Message(role="assistant"), cost=cost, afterwards=afterwards),
            Call(at=number, arguments={}, ok=True, output=""),
            Change(at=number, files={"n": File(b"%d" % number)}),
        ]
    return Attempt(events=events, stop=stop, tree="", seconds=len(costs))


def reached(attempt, old, new):
    tree = cut(attempt, Tree.of({"n": "0"}), Budget(**old), Budget(**new)).tree
    return None if tree is None else int(tree["n"].data)


@given(st.integers(0, 9), st.integers(1, 12), st.integers(1, 12), st.integers(1, 12))
def test_the_first_limit_to_be_reached_ends_a_finished_attempt(made, calls, seconds, cost):
    limits = {"calls": calls, "seconds": seconds, "cost": cost}
    assert reached(writes([1] * made), {"calls": 9, "seconds": 10}, limits) == min(made, calls, seconds, cost)


def test_a_cost_that_is_unknown_or_told_afterwards_matters_only_under_a_tighter_cap():
    unknown, late = writes([1, None]), writes([0, 3], afterwards=True)
    assert reached(unknown, {"cost": 5}, {"cost": 4}) is None
    assert reached(unknown, {"cost": 5}, {"cost": 6}) == 2
    assert reached(late, {}, {"cost": 2}) is None
    assert reached(late, {}, {"cost": 3}) == 2


def test_an_attempt_stopped_by_its_cost_is_undetermined_under_a_higher_cap_alone():
    stopped = writes([1, 1], stop="cost")
    stopped = stopped.model_copy(update={"events": stopped.events[:4]})
    assert reached(stopped, {"cost": 1.5}, {"cost": 3}) is None
    assert reached(stopped, {"cost": 1.5}, {"cost": 1.9}) == 1
    assert reached(stopped, {"cost": 1.5}, {"cost": 1.5, "calls": 80}) == 1
