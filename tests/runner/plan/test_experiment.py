"""From an experiment's file to its arms."""

import re
from pathlib import Path
from typing import get_args

import pytest

import runner
from harness.errors import InputError
from harness.records import digest
from runner.plan import config, prompts
from runner.results.metrics import Metrics, Tag
from tests.support import ROOT, toy
from tests.support.agents import function

MODEL = 'model = "openai/m"\n'
PREREG = '[prereg]\nid = "P"\nhypothesis = "h"\nprediction = "p"\n'
TASK = toy(issue="The sum is wrong.").task


@pytest.mark.parametrize(
    ("text", "options", "names"),
    [
        ("", {}, ["reference", "tempting", "idle"]),
        (MODEL, {}, ["seat", "bare"]),
        (MODEL + "[arms.a]\n[arms.b]", {}, ["a", "b"]),
        (MODEL + "[arms.a]\n[arms.b]", {"arms": ("B", "Seat", "b")}, ["b", "seat"]),
        (f'{MODEL}[arms.a]\n[arms.b]\n{PREREG}treatment = "B"\ncontrol = "Bare"', {}, ["b", "bare"]),
    ],
)
def test_the_arms_are_those_asked_for_or_else_the_plans_or_the_files(plan, text, options, names):
    assert list(plan(text, **options).arms) == names


def test_an_arm_inherits_each_key_that_it_does_not_set(plan):
    arms = plan(
        MODEL + '[arms.Seat]\nsystem = "s.md"\nrepeats = 3\n[arms.a]\nextends = "seat"\nvote = 3\n'
        '[arms.b]\nextends = "A"\nrepeats = 2',
        {"s.md": "Be careful.\n"},
    ).arms
    assert [(name, arm.vote, arm.repeats) for name, arm in arms.items()] == [
        ("seat", 1, 3),
        ("a", 3, 3),
        ("b", 3, 2),
    ]
    assert {arm.system for arm in arms.values()} == {f"Be careful.\n\n{prompts.CLOSING}"}


def test_flags_override_the_file(plan):
    made = plan(MODEL + "budget.calls = 9\n[arms.a]\nrepeats = 3", repeats=2, calls=5, model="ollama/n")
    assert (made.arms["a"].repeats, made.budget.calls, made.arms["a"].model.name) == (2, 5, "ollama/n")


def test_a_default_that_is_written_out_means_the_same(plan):
    written = plan("repeats = 1\n[budget]\ncalls = 40\nseconds = 600\ncommand_seconds = 60.0")
    assert digest(written.meaning()) == digest(plan("").meaning()) == digest(plan("", seconds=600).meaning())


def test_a_card_is_attached_only_where_its_trigger_matches(plan):
    cards = '[{ trigger = "(?i)SUM", file = "cards\\\\sums.md" }, { trigger = "date", file = "dates.md" }]'
    arm = plan(f"{MODEL}[arms.a]\ncards = {cards}", {"cards/sums.md": "Add.\n", "dates.md": "No."}).arms["a"]
    assert [card.name for card in arm.fired(TASK)] == ["sums"]
    assert arm.opening(TASK)[-1].text == "The sum is wrong.\n\n<note>\nAdd.\n</note>"


def test_a_context_brings_its_system_prompt_unless_the_arm_has_one(plan):
    arms = plan(
        MODEL + '[arms.a]\ncontext = "c.json"\n[arms.b]\nextends = "a"\nsystem = "s.md"',
        {
            "c.json": '[{"role":"system","content":"Saved."},{"role":"assistant","content":"Hi"}]',
            "s.md": "Own.",
        },
    ).arms
    assert [[m.text.split()[0] for m in arm.opening(TASK)] for arm in arms.values()] == [
        ["Saved.", "Hi", "The"],
        ["Own.", "Hi", "The"],
    ]


def test_a_python_agent_takes_the_changes_of_arms_that_extend_it(plan):
    arms = plan('[arms.b]\nextends = "mine"\nvote = 2', agents={"mine": function()}, arms=("b",)).arms
    assert [arm.marks for arm in arms.values()] == [("unconfined",), ("unconfined", "vote of 2")]


SERVER = """\
[model]
name = "openai/m"
base_url = "http://127.0.0.1:1/v1"
key_env = "WORK_KEY"
price = { input = 1, output = 2 }
"""
ELSEWHERE = "http://127.0.0.1:2/v1"


@pytest.mark.parametrize(
    ("model", "options", "kept"),
    [
        ("{ params = { temperature = 0 } }", {}, {"base_url", "key_env", "price"}),
        ('"OpenAI/m"', {}, {"base_url", "key_env", "price"}),
        ('"openai/other"', {}, {"base_url", "key_env"}),
        ('"anthropic/m"', {}, set()),
        (f'{{ base_url = "{ELSEWHERE}" }}', {}, {"price"}),
        (f'{{ name = "openai/other", base_url = "{ELSEWHERE}" }}', {}, set()),
        ("{}", {"model": "deepseek/m"}, set()),
        ("{}", {"model": "openai/other", "base_url": ELSEWHERE}, set()),
        ("{}", {"base_url": ELSEWHERE}, {"key_env", "price"}),
    ],
)
def test_no_key_or_server_follows_a_model_to_another_provider(plan, model, options, kept):
    usual = plan(SERVER).arms["bare"].model
    own = plan(f"{SERVER}[arms.a]\nmodel = {model}", **options).arms["a"].model
    assert {
        key for key in ("base_url", "key_env", "price") if getattr(own, key) == getattr(usual, key)
    } == kept


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('task_set = "x"', "unknown key `task_set`. Did you mean `taskset`?"),
        ('model.nmae = "openai/m"', "[model]: unknown key `nmae`. Did you mean `name`?"),
        ("model.price = { imput = 1, output = 1 }", "`price.imput`. Did you mean `input`?"),
        ('arms.idle = {}\narms.a.model.baseurl = "x"', "[arms.a.model]: unknown key `baseurl`. Did you mean"),
        ("budget.call = 3", "`budget.call`. Did you mean `calls`?"),
        ("arms.a.votes = 3", "`arms.a.votes`. Did you mean `vote`?"),
        ('arms.a.cards = [{ triger = "x" }]', "`arms.a.cards.0.triger`. Did you mean `trigger`?"),
        (PREREG + 'treatmnet = "a"', "Did you mean `treatment`?"),
        ("model.name = 4", "`name`: should be text"),
        ("arms = 3", "`arms`: should be a table"),
        ('arms.a.command = "agent --headless"', "`arms.a.command`: should be a list"),
        ("arms.a = {}\narms.A = {}", "differ only in letter case"),
        (
            'arms.a.extends = "saet"',
            "runner.toml: There is no arm `saet`, which `a` extends. Did you mean `seat`?",
        ),
        ('arms.a.extends = "b"\narms.b.extends = "a"', "a -> b -> a"),
        ("arms.a = {}", "`a` needs a model"),
        ('arms.a = { command = ["x"], context = "c.json" }', "a command arm cannot use `context`"),
        ('arms.a.mounts = ["x"]', "no `command` cannot use `mounts`"),
        ("arms.idle.vote = 3", "the control `idle` cannot use `vote`"),
        ('arms.a.system = "Be careful."', "there is no file 'Be careful.'"),
        ('arms.a.system = "~nobody-here/\\u0000"', "there is no file"),
        ('arms.a.system = "empty.md"', "empty.md is empty"),
        ('arms.a.cards = [{ trigger = "(", file = "c.md" }]', "'(' is not a pattern"),
        ('arms.a.cards = [{ trigger = "a", file = "c.md" }, { trigger = "b", file = "c.md" }]', "one name"),
        (
            'model.key_env = "K"\narms.a.model = "openai/m"\narms.b.model = "deepseek/m"',
            "would serve both deepseek and openai",
        ),
    ],
)
def test_a_faulty_file_names_the_place_and_the_cause(plan, text, said):
    with pytest.raises(InputError, match=re.escape(said)):
        plan(text, {"empty.md": "\ufeff\r\n", "c.md": "Note."})


def test_the_template_works_as_it_is_and_with_every_line_switched_on(plan, monkeypatch, bubblewrap):
    text = Path(config.__file__).with_name("template.toml").read_text()
    assert list(plan(text).arms) == ["reference", "tempting", "idle"]
    Path("my-agent").touch(0o755)
    monkeypatch.setenv("MY_KEY", "made-up")
    files = {"prompts/seat.md": "Prompt.", "cards/evidence-first.md": "Card."}
    made = plan(re.sub(r"(?m)^# (?=\[|\w+ = )", "", text), files, arms=("card", "seat", "mine"))
    assert [arm.agent.kind for arm in made.arms.values()] == ["loop", "loop", "command"]


def test_the_manuals_examples_are_valid_and_it_has_every_metric_and_tag(plan, bubblewrap):
    manual = (ROOT / "docs/arms.md").read_text()
    files = dict.fromkeys(["prompts/terse.md", "cards/evidence-first.md", "agent.py"], "pass")
    files |= dict.fromkeys(["run1.jsonl", "run2.jsonl"], '{"instance_id": "a", "model_patch": null}')
    files["saved.json"] = '{"role": "user", "content": "Hi"}'
    examples = re.findall(r"```toml\n(.*?)```", manual, re.DOTALL)
    assert [len(plan(example, files).arms) for example in examples] == [3, 4]
    assert [name for name in (*Metrics.model_fields, *get_args(Tag)) if f"| `{name}` |" not in manual] == []


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ('[arms.seat]\ntaskset = "mine"', {}, "`arms.seat.taskset`. Move it to the top"),
        ("", {"model": "nobody/NAME"}, "^--model: "),
    ],
)
def test_an_error_points_at_the_place_to_mend(plan, text, options, message):
    with pytest.raises(InputError, match=message):
        plan(text, **options)


@pytest.mark.parametrize("address", ["host:/srv/vault", "ssh:/user@host"])
def test_a_mistyped_address_never_becomes_a_local_vault(workdir, address):
    with pytest.raises(InputError, match="ssh://USER@HOST"):
        runner.dry_run("idle", vault=address)
    assert list(workdir.iterdir()) == []
