"""What a lock's hash covers, and what it does not."""

import json
import shutil
from pathlib import Path

import git
import pytest

import runner
from harness.errors import InputError, MismatchError, NewerFormatError
from runner.plan.prereg import preregister
from tests.support.lab import Lab, ids

PLAN = """\
taskset = "set"
repeats = 2

[model]
name = "openai/scripted"
base_url = "http://127.0.0.1:{port}/v1"
params = {{ temperature = 0.5, top_p = 0.9 }}

[arms.seat]
system = "seat.md"

[arms.card]
extends = "seat"
context = "saved.json"
cards = [{{ trigger = "sums", file = "card.md" }}]

[prereg]
id = "{id}"
hypothesis = "It guesses."
prediction = "The card helps."
treatment = "card"
control = "seat"
"""


@pytest.fixture
def lab(tmp_path, monkeypatch):
    """A plan that is locked. Nothing here calls its model."""
    (tmp_path / "plan").mkdir()
    lab = Lab(tmp_path / "plan", monkeypatch)
    lab.taskset(ids(2))
    Path("seat.md").write_text("Be careful.\nBe quick.\n")
    Path("card.md").write_text("Reproduce it first.\n")
    Path("saved.json").write_text('[{"role": "user", "content": "Hello"}]')
    Path("runner.toml").write_text(PLAN.format(id=lab.id, port=1))
    lab.locked = preregister("runner.toml")
    return lab


def replace(file, old, new):
    text = Path(file).read_text()
    assert old in text
    Path(file).write_text(text.replace(old, new, 1))


def check(file="runner.toml", **options):
    return preregister(file, write=False, **options)


@pytest.mark.parametrize(
    ("file", "old", "new", "shown"),
    [
        ("runner.toml", "It guesses.", "It rushes.", 'prereg.hypothesis: "It guesses." -> "It rushes."'),
        ("runner.toml", "The card helps.", "It does not.", "prereg.prediction"),
        ("runner.toml", "[prereg]", '[prereg]\nrule = "wins"\nwins = 1', "prereg.rule"),
        ("runner.toml", "[prereg]", "[prereg]\npredicted = { card = 0.9 }", "prereg.predicted.card"),
        ("runner.toml", "[prereg]", '[prereg]\nbatches = ["set", "later"]', "task sets"),
        ("runner.toml", "[prereg]", '[prereg]\nalso = ["bare"]', "arms.bare"),
        ("runner.toml", "[prereg]", "[budget]\ncalls = 41\n[prereg]", "budget.calls: 40 -> 41"),
        ("runner.toml", "repeats = 2", "repeats = 3", "arms.card.repeats: 2 -> 3"),
        ("runner.toml", "openai/scripted", "openai/other", "arms.seat.model.name"),
        ("runner.toml", "temperature = 0.5", "temperature = 0.6", "params.temperature: 0.5 -> 0.6"),
        ("runner.toml", '"sums"', '"bugs"', "arms.card.cards.1.trigger"),
        ("seat.md", "Be quick.", "Be slow.", "+Be slow."),
        ("card.md", "first", "last", "arms.card.cards.1.text"),
        ("saved.json", "Hello", "Goodbye", "arms.card.context.1.text"),
        ("set/t1/hidden/tests/test_hidden.py", "add(2, 3)", "add(3, 2)", "task sets.1"),
    ],
)
def test_a_change_of_meaning_is_refused_and_shown(lab, file, old, new, shown):
    replace(file, old, new)
    with pytest.raises(MismatchError) as refusal:
        check()
    assert shown in str(refusal.value)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("[model]", "# A comment.\n[model]  # And another."),
        ("temperature = 0.5, top_p = 0.9", "top_p = 0.9, temperature = 0.5"),
        ('treatment = "card"\ncontrol = "seat"', "control = 'seat'\ntreatment = 'card'"),
        ("repeats = 2", "repeats = 2\njobs = 3"),
        ("[prereg]", '[budget]\ncalls = 40\nseconds = 600\n[prereg]\nrule = "Better"'),
        ("[prereg]", "[arms.unused]\nextends = 'seat'\n[prereg]"),
        ('"set"', '"./set/"'),
        ("http://", "http://user:password@"),
    ],
)
def test_a_change_of_spelling_keeps_the_hash(lab, old, new):
    replace("runner.toml", old, new)
    again = preregister("runner.toml")
    assert (again.hash, again.new, again.amendment) == (lab.locked.hash, False, 0)


def test_moving_the_folder_renaming_a_file_and_saving_on_windows_keep_the_hash(lab, monkeypatch):
    replace("runner.toml", "card.md", "carte é.md")
    Path("card.md").rename("carte é.md")
    for file in map(Path, ("runner.toml", "runner.lock", "seat.md", "carte é.md")):
        file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().strip().replace(b"\n", b"\r\n"))
    monkeypatch.chdir("..")
    shutil.move("plan", "moved plan")
    assert check("moved plan/runner.toml").hash == lab.locked.hash


@pytest.mark.parametrize(
    "flags",
    [
        {"calls": 5},
        {"seconds": 5},
        {"repeats": 1},
        {"model": "openai/other"},
        {"base_url": "http://127.0.0.1:2/v1"},
        {"tasks": ["t1"]},
        {"arms": ["card"]},
        {"arms": ["card", "seat", "bare"]},
        {"taskset": "other"},
    ],
    ids=lambda flags: next(iter(flags)),
)
def test_a_flag_that_changes_the_meaning_is_refused(lab, flags):
    lab.taskset(ids(1), "other")
    with pytest.raises(MismatchError, match=r"differs from runner\.lock"):
        runner.dry_run(**flags)
    assert runner.dry_run(**flags, explore=True).exploratory


def test_flags_that_say_what_the_plan_says_are_accepted(lab):
    found = runner.dry_run("seat", "card", calls=40, seconds=600, repeats=2, jobs=1, taskset="set")
    assert (found.exploratory, list(found.plan.arms)) == (False, ["card", "seat"])


def test_each_new_lock_is_an_amendment_even_if_the_old_file_is_deleted(lab):
    replace("card.md", "first", "last")
    second = preregister("runner.toml")
    assert (second.amendment, second.amended[0].hash) == (1, lab.locked.hash)
    assert "arms.card.cards.1.text" in second.amended[0].changes[0]
    replace("card.md", "last", "twice")
    Path("runner.lock").unlink()
    assert preregister("runner.toml").amendment == 2


def test_a_lock_that_was_edited_or_never_witnessed_is_refused(lab):
    with pytest.raises(MismatchError, match="never witnessed"):
        check(vault="another vault")
    for file in ("runner.toml", "runner.lock"):
        replace(file, "It guesses.", "It rushes.")
    with pytest.raises(MismatchError, match="it was edited"):
        check()


def test_a_newer_lock_is_refused_by_name_and_left_alone(lab):
    newer = json.dumps({"format": 99})
    Path("runner.lock").write_text(newer)
    with pytest.raises(NewerFormatError, match=r"runner\.lock has format 99"):
        preregister("runner.toml")
    assert Path("runner.lock").read_text() == newer


def test_the_lock_records_the_git_commit(lab):
    with git.Repo.init(".") as repo:
        repo.index.add(["card.md"])
        author = git.Actor("test", "test@example.com")
        sha = repo.index.commit("Plan", author=author, committer=author).hexsha
    replace("card.md", "first", "last")
    commit = preregister("runner.toml").commit
    assert (commit.sha, commit.clean) == (sha, False)


def test_batches_that_share_a_task_are_refused(lab):
    lab.taskset(ids(2, first=2), "more")
    replace("runner.toml", "[prereg]", '[prereg]\nbatches = ["set", "more"]')
    with pytest.raises(InputError, match="share the task `t2`"):
        preregister("runner.toml")


def test_the_lock_warns_when_keep_is_out_of_reach_or_easy_to_get_by_chance(lab):
    assert "KEEP is out of reach" in lab.locked.warnings[0]
    lab.taskset(ids(4))
    replace("runner.toml", "[prereg]", '[prereg]\nrule = "wins"\nwins = 2\npredicted = { seat = 0.75 }')
    [warning] = preregister("runner.toml").warnings
    assert "equal arms at 75% would reach KEEP 19." in warning
