"""A scripted model writes tasks."""

import tempfile
from pathlib import Path

import pytest

from harness.errors import InputError
from sealer.authoring.author import Order, author
from sealer.authoring.shelf import FolderShelf, VaultShelf
from sealer.source import load_set, load_task
from sealer.vault import local_vault
from tests.sealer.authoring.manuscripts import ADD, WORDS, scripted, text_of, writes
from tests.support import FIXED, TEMPTING, toy
from tests.support.model_server import ModelServer, Raw, Say

pytestmark = [pytest.mark.usefixtures("workdir"), pytest.mark.slow]

OUT = Path("fresh")
BAD_KEY = Raw(401, {"error": {"message": "bad key"}})
DROP_ALL = Say(
    "=== DELETE repo ===\n=== DELETE hidden ===\n=== DELETE fixes ===\n"
    + text_of(WORDS | {"task.toml": 'id = "add"\n'})
)


def run(*replies, shelf=None, jobs=1, **order):
    """The model gives `replies` in turn, and then the last one for ever."""
    pending = list(replies)
    with ModelServer(lambda _: pending.pop(0) if len(pending) > 1 else pending[0]) as server:
        given = Order(**{"model": scripted(server), "family": "diagnosis", "count": 1} | order)
        return author(given, shelf or FolderShelf(OUT), jobs=jobs), server.requests


def test_the_validators_findings_go_back_until_the_task_is_valid():
    report, requests = run(
        writes(ADD | {"fixes/wrong-abs/calc.py": FIXED}), writes({"fixes/wrong-abs/calc.py": TEMPTING})
    )
    assert "the wrong fix `wrong-abs` passes the hidden tests" in requests[1].issue
    assert [(task.status, task.id, task.rounds) for task in report.tasks] == [("kept", "add", 2)]
    (source,) = load_set(OUT).sources
    assert (source.settings.author, source.settings.family) == ("openai/writer", "diagnosis")
    assert source.fixed("wrong-abs")["calc.py"].data == TEMPTING.encode()


def test_a_task_that_never_validates_ends_at_the_round_limit_and_leaves_nothing():
    report, requests = run(writes(ADD | {"repo/calc.py": FIXED + "\n# same\n"}), rounds=3)
    assert (len(requests), report.held, report.tasks[0].status) == (3, 0, "rejected")
    assert "the broken repo passes the hidden tests" in report.tasks[0].findings
    assert not OUT.exists()


@pytest.mark.parametrize(
    ("junk", "finding"),
    [
        (Say("I would be glad to help!"), "holds no `=== FILE"),
        (Say(calls=[{"action": "list"}]), "holds no `=== FILE"),
        (writes({"issue.md": "x\n"}), "task.toml is missing"),
        (writes(ADD | {"task.toml": "[[[\n"}), "not valid TOML"),
        (writes(ADD | {"task.toml": 'id = "../../out"\n'}), "task.toml: `id`"),
        (Say(text_of(ADD)[:200], end="length"), "cut off"),
    ],
)
def test_a_junk_reply_costs_a_round_and_is_explained(junk, finding):
    report, requests = run(junk, writes(ADD))
    assert finding in requests[1].issue
    assert (report.held, report.tasks[0].rounds) == (1, 2)


def test_a_path_that_escapes_is_never_written(tmp_path):
    paths = ["../out.py", "repo/../../../out.py", f"{tmp_path}/out.py", "repo/.git/out.py", "fixes/../out.py"]
    report, requests = run(writes(ADD | dict.fromkeys(paths, "x = 1\n")), writes(ADD))
    assert all(f"{path!r} was dropped" in requests[1].issue for path in paths)
    assert report.held == 1
    assert not list(tmp_path.rglob("out.py"))


def test_the_models_code_does_not_run_on_the_host(tmp_path):
    plant = f"import os\nos.system('touch {tmp_path}/ran')\n"
    report, _ = run(writes(ADD | {"repo/conftest.py": plant}))
    assert report.held == 1
    assert not (tmp_path / "ran").exists()


def test_a_near_copy_is_sent_back_and_a_taken_id_is_not_overwritten():
    renamed = {path: text.replace("add", "plus") for path, text in ADD.items()} | {"issue.md": "Oh no.\n"}
    report, requests = run(writes(ADD), writes(renamed), DROP_ALL, count=2)
    assert "near-copy of add" in requests[2].issue
    assert "# Sums are wrong" in requests[1].issue
    assert [task.id for task in report.tasks] == ["add", "add-2"]
    assert "calc.py" in load_task(OUT / "add").repo


def test_of_copies_that_are_written_at_once_one_is_kept():
    report, _ = run(writes(ADD), count=3, jobs=3, rounds=1)
    assert sorted(task.status for task in report.tasks) == ["kept", "rejected", "rejected"]


def test_a_second_call_writes_only_what_is_missing():
    report, requests = run(writes(ADD), BAD_KEY, count=3)
    assert [task.status for task in report.tasks] == ["kept", "void", "void"]
    assert len(requests) == 2  # a refused key is not tried again
    report, requests = run(writes(WORDS), count=2)
    assert (report.held, len(requests)) == (2, 1)
    assert run(BAD_KEY, count=2)[1] == []


def test_a_refusal_is_not_argued_with():
    report, requests = run(Say("No.", end="refusal"))
    assert (report.tasks[0].status, len(requests)) == ("rejected", 1)


def test_the_brief_and_the_task_to_outdo_are_shown_and_may_not_be_copied():
    report, requests = run(
        writes(ADD), family="Money", brief="About {tips}.", harder_than=toy("easy"), rounds=1
    )
    assert "About {tips}." in requests[0].issue
    assert "def test_negative" in requests[0].issue
    assert "near-copy of easy" in report.tasks[0].findings[0]


def test_an_unknown_family_needs_a_brief():
    with pytest.raises(InputError, match="--brief"):
        run(writes(ADD), family="diagnosys")


def test_tasks_go_straight_into_a_vault_and_nothing_hidden_is_left_outside(tmp_path, monkeypatch):
    (tmp_path / "tmp").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "tmp"))
    vault = local_vault(str(tmp_path / "vault"))
    assert run(writes(ADD), shelf=VaultShelf(vault, "holdout"))[0].set == "holdout@1"
    assert run(writes(WORDS), shelf=VaultShelf(vault, "holdout"), count=2)[0].set == "holdout@2"
    tasks = vault.store.sets().get("holdout").tasks
    assert {id: task.author for id, task in tasks.items()} == dict.fromkeys(["add", "words"], "openai/writer")
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert [path for path in files if vault.store.folder not in path.parents] == []


def test_a_task_that_an_interrupted_call_left_in_the_vault_is_sealed_by_the_next():
    VaultShelf(local_vault(), "holdout").add(toy(author="openai/writer"))
    report, requests = run(BAD_KEY, shelf=VaultShelf(local_vault(), "holdout"))
    assert (report.set, report.held, requests) == ("holdout@1", 1, [])


def test_two_calls_that_write_into_one_set_lose_no_task():
    early = VaultShelf(local_vault(), "holdout")

    def script(_):  # another call seals a task with the same id while this model is writing
        early.add(toy(family="recovery"))
        early.finish()
        return writes(WORDS | {"task.toml": 'id = "add"\n'})

    with ModelServer(script) as server:
        author(
            Order(model=scripted(server), family="diagnosis", count=1), VaultShelf(local_vault(), "holdout")
        )
    assert list(local_vault().store.sets().get("holdout").tasks) == ["add", "add-2"]
