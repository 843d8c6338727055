"""Each kind of arm and each change to try, through the commands."""

import itertools
import json
import re
from pathlib import Path

import pytest

import runner
from harness import patches
from harness.errors import InputError
from runner.store import RunFolder
from tests.support import FIXED, TEMPTING, cli, cli_json, toy, write_set
from tests.support.agents import program, save, write
from tests.support.model_server import ModelServer, Say, steps

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("taskset")]

CARDS = 'cards = [{ trigger = "(?i)SECOND", file = "hint.md" }]'


@pytest.fixture
def taskset(workdir, default_kind):
    return write_set(workdir / "toy", toy("first"), toy("second"))


def cells(result, *keys):
    return {(cell["arm"], cell["task"]): tuple(cell[key] for key in keys) for cell in result["cells"]}


def test_cards_contexts_and_votes_change_what_the_model_gets_and_what_counts():
    ballots = {id: itertools.cycle([TEMPTING, FIXED, FIXED + "# the same\n"]) for id in ("first", "second")}

    def script(request):
        if request.results:
            return Say("STATUS: fixed")
        if request.model == "voter":
            return Say(calls=[write(next(ballots[re.search(r"\((\w+)\)", request.issue)[1]]))])
        told = any("Use plus." in text for _, text in request.history)
        return Say(calls=[write(FIXED if told else TEMPTING)])

    saved = [{"role": "user", "content": "Use plus."}, {"role": "assistant", "content": "I will."}]
    with ModelServer(script) as server:
        price = "price = { input = 10000, output = 0 }"
        config = f"""
            taskset = "toy"
            model = {{ name = "openai/scripted", base_url = "{server.url}", {price} }}
            arms.card = {{ extends = "seat", {CARDS} }}
            arms.fork = {{ extends = "bare", context = "saved.json" }}
            arms.vote = {{ vote = 3, model = {{ name = "openai/voter", {price} }} }}
        """
        save({"runner.toml": config, "hint.md": "Use plus.", "saved.json": json.dumps(saved)})
        assert "the card `hint` fires on 1 of 2 tasks (50%)" in cli("runner", "eval", "--dry-run").stdout
        assert not server.requests and not Path("runs").exists()
        result = cli_json("runner", "eval")
    assert cells(result, "status", "cards", "calls", "cost") == {
        ("card", "first"): ("failed", [], 1, 2),
        ("card", "second"): ("solved", ["hint"], 1, 2),
        **{("fork", id): ("solved", [], 1, 2) for id in ballots},
        **{("vote", id): ("solved", [], 3, 6) for id in ballots},
    }
    assert result["comparisons"][-1]["marks"] == ["vote: vote of 3"]
    assert result["arms"]["card"]["metrics"]["claimed_a_fix_that_failed"] == 0.5
    sent = json.dumps([request.body for request in server.requests])
    assert not re.findall(r"(?i)bench|eval|fixseal|hidden|grad(?:e|ing)|scor(?:e|ing)|diagnosis|hint", sent)


def test_each_arm_reaches_its_own_server_with_its_own_key(monkeypatch):
    monkeypatch.setenv("WORK_KEY", "key-for-work")
    monkeypatch.setenv("ANTHROPIC_API_KEY", "key-for-anthropic")
    script = steps(Say(calls=[write()]))
    with ModelServer(script) as work, ModelServer(script) as other, ModelServer(script) as local:
        config = f"""
            taskset = "toy"
            model = {{ name = "openai/m", base_url = "{work.url}", key_env = "WORK_KEY" }}
            arms.a = {{}}
            arms.b = {{ repeats = 2, model = {{ name = "anthropic/n", base_url = "{other.url}" }} }}
            arms.c.model.base_url = "{local.url}"
        """
        save({"runner.toml": config})
        result = runner.evaluate(tasks="first", quiet=True)
    assert [arm.solved for arm in result.arms.values()] == [1, 2, 1]
    keys = [set(re.findall(r"key-for-\w+", str(server.requests))) for server in (work, other, local)]
    assert keys == [{"key-for-work"}, {"key-for-anthropic"}, set()]


HINTED = program(
    then=f"call({write()!r} if 'Use plus.' in issue else {write(TEMPTING)!r})\n"
    "json.dump({'cost': 1}, open(os.environ['REPO_REPORT_FILE'], 'w'))"
)


def test_the_seat_may_be_a_command_that_other_arms_extend(bubblewrap):
    config = f"""
        taskset = "toy"
        arms.seat.command = ["python3", "agent.py"]
        arms.more = {{ extends = "seat", vote = 2, {CARDS} }}
    """
    save({"runner.toml": config, "agent.py": HINTED, "hint.md": "Use plus."})
    assert cells(cli_json("runner", "eval", "--seat", "--arm", "more"), "status", "cards", "cost") == {
        ("seat", "first"): ("failed", [], 1),
        ("seat", "second"): ("failed", [], 1),
        ("more", "first"): ("failed", [], 2),
        ("more", "second"): ("solved", ["hint"], 2),
    }


def test_the_lock_covers_a_command_arms_files_and_a_private_mount_is_refused(bubblewrap):
    config = """
        taskset = "toy"
        arms.mine = { command = ["python3", "agent.py"], mounts = ["lib"], state = "memory" }
        prereg = { id = "P", hypothesis = "h", prediction = "p", treatment = "mine", control = "idle" }
    """
    files = {"agent.py": program(write()), "lib/helper.py": "", "memory/notes.md": ""}
    save({"runner.toml": config, **files})
    cli("runner", "prereg", "lock")
    for name, command in zip(files, (["eval"], ["prereg", "check"], ["eval", "--dry-run"]), strict=True):
        save({name: files[name] + "# edited\n"})
        assert (
            f"arms.mine.files.{name.split('/')[0].replace('memory', 'state')}"
            in cli("runner", *command, status=4).stderr
        )
        save(files)
    save({"lib/.DS_Store": "litter", "lib/__pycache__/helper.pyc": "litter"})
    result = cli_json("runner", "eval")
    assert (result["exploratory"], result["arms"]["mine"]["solved"]) == (False, 2)

    for mount, command in (("toy/first/hidden", ["eval", "--explore"]), ("runs", ["prereg", "lock"])):
        save({"runner.toml": config.replace('"lib"', f'"{mount}"')})
        assert f"`arms.mine`: The mount `{mount}` would expose" in cli("runner", *command, status=2).stderr


def test_predictions_in_each_shape_are_an_unbudgeted_arm():
    fix = patches.diff(toy().repo, toy().fixed()).decode()
    rows = [
        {"instance_id": "first", "model_name_or_path": "m", "model_patch": fix},
        {"instance_id": "second", "model_name_or_path": "m", "model_patch": fix.replace("a - b", "\ud800")},
    ]
    shapes = {
        "a.jsonl": "\n".join(map(json.dumps, rows)),
        "b.json": json.dumps([rows[0], rows[1] | {"model_patch": None}]),
        "c.json": json.dumps({"first": rows[0]}),
    }
    save(shapes)
    flags = [word for name in shapes for word in ("--predictions", name)]
    done = cli("runner", "eval", "--taskset", "toy", *flags, "--arm", "idle", "--calls", 1)
    assert "unbudgeted" in done.stdout and "no prediction for 1 of 2 tasks" in done.stderr
    result = runner.read()
    arm = result.arms["predictions"]
    assert (arm.solved, arm.repeats, arm.tags) == (3, 3, {"no_change": 2, "unusable_patch": 1})
    assert result.comparisons[0].marks[0] == "predictions: unbudgeted"
    unusable = next(cell.cell for cell in result.cells if cell.tag == "unusable_patch")
    assert "calc.py does not have the lines" in RunFolder.open("latest").cell(unusable).attempt.notes[0]

    save(
        {
            "runner.toml": 'arms.old.predictions = "c.json"',
            "c.json": json.dumps({"frist": {"model_patch": ""}}),
        }
    )
    with pytest.raises(InputError, match="Did you mean `first`"):
        runner.dry_run(taskset="toy", quiet=True)
