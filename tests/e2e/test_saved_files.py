"""Files as people save them give the same digest and the same lock as clean ones."""

import json
import re
import unicodedata
from pathlib import Path

import pytest

from harness import patches
from harness.errors import InputError
from harness.records import digest
from runner.plan.config import Options
from runner.plan.experiment import Experiment
from sealer.source import MAX_ISSUE_BYTES, find, load_set
from tests.support import cli_json, toy, write_set
from tests.support.agents import SAVED, save

SOURCE = toy("café au lait", issue="Sums are wrong.\n\nSee `calc.py`, s'il vous plaît.", timeout=20)
PREDICTION = {"instance_id": SOURCE.id, "model_patch": patches.diff(SOURCE.repo, SOURCE.fixed()).decode()}
EXPERIMENT = {
    "runner.toml": '''\
taskset = "my sets/jouet é"
model = "openai/scripted"

[arms.card]
extends = "seat"
system = "my prompts/règle.md"
context = "saved.jsonl"
cards = [{ trigger = "wrong", file = "card.md" }]

[arms.old]
predictions = "old.jsonl"

[prereg]
id = "P"
hypothesis = """Two
lines."""
prediction = "Better."
treatment = "card"
control = "bare"
also = ["old"]
predicted = { card = 0.5 }
rule = "better"
''',
    "my prompts/règle.md": "Be careful.\nBe brief.\n",
    "card.md": "Look first.\n\nThen edit.\n",
    "saved.jsonl": '{"role": "user", "content": "Hi"}\n{"role": "assistant", "content": "Hello"}\n',
    "old.jsonl": json.dumps(PREDICTION) + "\n",
}
_WORDS = r'"(diagnosis|seat|card|bare|old|better|user|assistant)"|"openai/|{ card'
EDITS = SAVED | {
    "letter case": lambda text: re.sub(_WORDS, lambda found: found[0].upper(), text),
    "loose accents": lambda text: re.sub(
        "jouet é|règle", lambda found: unicodedata.normalize("NFD", found[0]), text
    ),
}
LITTER = [".DS_Store", "._task.toml", "._reference.patch", "Thumbs.db", "desktop.ini", "__MACOSX/repo/._a"]


def project(folder, edit=None):
    """An experiment with its set. With `edit`, it has also been through an editor and a Mac's archive."""
    taskset = write_set(folder / "my sets/jouet é", SOURCE, name="jouet é", description="Two\nlines.")
    save(EXPERIMENT, folder)
    if edit:
        task = taskset / SOURCE.id
        written = [*taskset.glob("*.toml"), *task.glob("*.*"), *task.glob("fixes/*")]
        for path in (*written, *(folder / name for name in EXPERIMENT)):
            path.write_bytes(edit(path.read_text()).encode())
        for place in (taskset, task, task / "repo", task / "hidden", task / "fixes"):
            save(dict.fromkeys(LITTER, "litter"), place)
        (task / "fixes/wrong-abs.patch").rename(task / "fixes/Wrong-abs.DIFF")
        (folder / "my prompts/règle.md").rename(folder / "my prompts/re\u0300gle.md")
        task.rename(taskset / unicodedata.normalize("NFD", SOURCE.id))
    return folder / "runner.toml"


def identity(file):
    experiment = Experiment(Options(config=file))
    taskset = load_set(Path(experiment.sets[0]), [SOURCE.id])
    assert taskset.sources[0].digest == SOURCE.digest
    return taskset.digest, digest(experiment.plan().meaning()), experiment.prereg


@pytest.mark.parametrize("edit", EDITS)
def test_a_saved_project_means_what_the_clean_one_does(workdir, edit):
    assert identity(project(workdir / "à moi", EDITS[edit])) == identity(project(workdir / "clean"))


@pytest.mark.slow
def test_a_lock_still_matches_after_a_trip_through_another_desktop(workdir, default_kind):
    clean = project(workdir / "clean")
    saved = project(workdir / "à moi", lambda text: EDITS["notepad"](EDITS["letter case"](text)))
    locked = cli_json("runner", "prereg", "lock", clean)
    save({"runner.lock": EDITS["notepad"](clean.with_suffix(".lock").read_text())}, saved.parent)
    assert cli_json("runner", "prereg", "check", saved)["hash"] == locked["hash"]


def test_a_shipped_set_is_found_in_any_letter_case(workdir):
    assert find("Fix6-V1") == find("fix6-v1")


@pytest.mark.parametrize(
    ("name", "data", "said"),
    [
        ("taskset.toml", 'name = "a"\nrequirments = []', "taskset.toml: unknown key .* `requirements`"),
        ("add/task.toml", 'famliy = "a"', "task.toml: unknown key .* `family`"),
        ("add/issue.md", "Ça va".encode("cp1252"), "issue.md: line 1 is not UTF-8"),
        pytest.param("add/issue.md", "x" * (MAX_ISSUE_BYTES + 1), "issue.md: larger than", id="large"),
        ("add/fixes/Reference.diff", "", "two files for the fix `reference`"),
        ("add/fixes/wrong-two.patch.txt", "", "wrong-two.patch.txt: a fix is named"),
    ],
)
def test_an_unclear_task_set_names_the_file_and_the_cause(workdir, name, data, said):
    save({name: data}, write_set(workdir / "toy"))
    with pytest.raises(InputError, match=said):
        load_set(workdir / "toy")
