"""What every Vault does. `local` is the owner's view of the same folder."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from harness.errors import InputError, MismatchError
from harness.guest.folder import MAX_FILES
from harness.records import digest
from harness.tree import File
from sealer.vault import open_vault
from sealer.vault.protocol import FetchHistory, FetchTask, FindPlan, ListSets, Preregister, Use
from tests.support import BROKEN, FIXED, TEMPTING, toy
from tests.support.sealed_host import MARKER, grading, marked, opening, sealing

COIN = "import os\nassert os.urandom(1)[0] % 2\n" + FIXED


@pytest.fixture(params=["local", pytest.param("ssh", marks=pytest.mark.slow)])
def place(request, folder):
    return str(folder) if request.param == "local" else request.getfixturevalue("host").address


@pytest.fixture
def vault(place):
    with closing(open_vault(place)) as opened:
        yield opened


def history(vault, run="run"):
    return vault.ask(FetchHistory(run=run)).gradings


def test_it_gives_sets_public_halves_and_verdicts_and_nothing_hidden(vault, local):
    sets, task = vault.ask(ListSets()), vault.ask(FetchTask(set="toy", task="add"))
    receipt = vault.ask(opening())
    graded = [vault.ask(grading(code, str(n))) for n, code in enumerate((FIXED, TEMPTING, BROKEN, "?"))]

    assert [(info.ref, list(info.tasks)) for info in sets.sets] == [("toy@1", ["add", "sum"])]
    assert task == marked().task
    assert [(g.verdict.status, g.verdict.reason, g.verdict.passed) for g in graded] == [
        ("solved", "passed", 4),
        ("failed", "tests_failed", 3),
        ("failed", "tests_failed", 1),
        ("failed", "not_collected", 0),
    ]
    assert history(vault) == tuple(graded)
    assert not any(MARKER in answer.model_dump_json() for answer in (sets, task, receipt, *graded))
    assert MARKER not in str([file.data for file in task.repo.values()])
    assert MARKER in local.store.gradings("run", "2")[0][1].model_dump_json()


def test_a_cell_is_graded_once_however_often_and_by_whomever_it_is_asked(vault, place):
    vault.ask(opening())
    with closing(open_vault(place)) as other, ThreadPoolExecutor(6) as pool:
        answers = set(pool.map(lambda v: v.ask(grading(COIN)), [vault, other] * 4))
    assert len(answers) == 1
    assert history(vault) == tuple(answers)


def test_another_tree_reason_or_version_is_recorded_as_a_regrade(vault, local):
    vault.ask(opening())
    first = vault.ask(grading(TEMPTING))
    lenient = toy(
        hidden={"tests/test_hidden.py": "from calc import add\ndef test_add(): assert add(1, 1) == 2\n"},
        fixes={"wrong-abs": {"calc.py": "def add(a, b):\n    return a\n"}},
    )
    local.ask(sealing(lenient))
    again = [grading(FIXED), grading(TEMPTING, reason="a doubt"), grading(TEMPTING, set="toy@2")]
    later = [vault.ask(request) for request in again]

    assert [(g.purpose, g.verdict.status) for g in (first, *later)] == [
        ("cell", "failed"),
        ("regrade", "solved"),
        ("regrade", "failed"),
        ("regrade", "solved"),
    ]
    assert [vault.ask(request) for request in (grading(TEMPTING), *again)] == [first, *later]
    assert history(vault) == (first, *later)


def test_trees_tried_as_what_ifs_cannot_be_followed_by_a_first_verdict(vault):
    vault.ask(opening())
    assert vault.ask(grading(FIXED, purpose="whatif")).purpose == "whatif"
    assert vault.ask(grading(FIXED)).purpose == "regrade"


def test_uses_are_counted_by_what_a_task_is_and_not_by_its_names(vault, local):
    first = vault.ask(opening(tasks=("add", "sum")))
    vault.ask(grading(FIXED))
    vault.ask(grading(BROKEN, "bare/add/2"))
    local.ask(sealing(toy("renamed", issue=marked().issue), toy("fresh"), name="holdout"))

    assert first.uses["add"] == Use(runs=0, gradings=0)
    assert vault.ask(opening("next", "holdout", ("renamed", "fresh"))).uses == {
        "renamed": Use(runs=1, gradings=2),
        "fresh": Use(runs=0, gradings=0),
    }
    assert vault.ask(opening(tasks=("add", "sum"))) == first


def test_it_witnesses_locks_their_amendments_and_repeated_runs(vault):
    old, new = digest("old"), digest("new")
    assert vault.ask(FindPlan(plan=old)).stamp is None
    witness = vault.ask(Preregister(id="P-1", plan=old))
    assert vault.ask(Preregister(id="P-1", plan=old)) == vault.ask(FindPlan(plan=old)) == witness
    assert [vault.ask(opening(run, lock=old)).same_plan for run in "ab"] == [0, 1]
    amended = vault.ask(Preregister(id="P-1", plan=new))
    assert (witness.amendment, amended.amendment, amended.runs_before_amendment) == (0, 1, 2)


def test_a_bad_request_is_refused_with_its_cause_and_leaves_no_record(vault, local):
    vault.ask(opening())
    for request, cause in [
        (FetchTask(set="toi", task="add"), "Did you mean `toy`"),
        (FetchTask(set="toy@2", task="add"), "Did you mean `toy@1`"),
        (FetchTask(set="toy", task="adx"), "no task `adx`"),
        (opening("other", tasks=("nothing",)), "no task `nothing`"),
        (opening(plan=digest("another")), "another plan"),
        (opening(tasks=("sum",)), "another plan"),
        (opening(lock=digest("late")), "another plan"),
        (grading(FIXED, run="unopened"), "no run unopened"),
        (grading(FIXED, task="sum"), "includes the task sum"),
        (grading(FIXED, changes={"out": File(b"../../ledger.jsonl", "link")}), "leads out"),
    ]:
        with pytest.raises(InputError, match=cause):
            vault.ask(request)
    assert vault.ask(FetchHistory(run="other")).plan is None
    assert len(local.store.ledger.path.read_bytes().splitlines()) == 2


@pytest.mark.slow
def test_a_tree_of_awkward_names_at_the_limit_of_files_gets_its_verdict(vault):
    litter = {f'data/{n},,,,[[{{{{"\\\x01\n é': File(b"") for n in range(MAX_FILES - 5)}
    vault.ask(opening())
    assert vault.ask(grading(FIXED, changes=grading(FIXED).changes | litter)).verdict.status == "solved"


def test_a_damaged_hidden_file_gives_no_verdict_and_is_not_quoted(vault, folder):
    [blob] = [path for path in (folder / "blobs").iterdir() if b"add(1, 1)" in path.read_bytes()]
    blob.write_text(f"def test_{MARKER}(): pass")
    vault.ask(opening())
    with pytest.raises(MismatchError, match="edited or damaged") as raised:
        vault.ask(grading(BROKEN))
    assert MARKER not in str(raised.value)
    assert history(vault) == ()
