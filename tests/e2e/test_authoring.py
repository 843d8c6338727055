"""The commands that make, import, derive and export tasks."""

import json
import shutil
from pathlib import Path

import pytest

from harness.tree import Tree
from tests.sealer.authoring.manuscripts import ADD, writes
from tests.sealer.formats.test_commits import FIX, START, Repo
from tests.sealer.formats.test_humanevalfix import ROW
from tests.support import cli, cli_json, toy, write_set
from tests.support.model_server import ModelServer, Raw, Say
from tests.support.sealed_host import MARKER, marked, sealed_host, sealed_vault

pytestmark = [pytest.mark.usefixtures("workdir"), pytest.mark.slow]

BAD_KEY = Raw(401, {"error": {"message": "bad key"}})


def test_a_task_is_made_and_given_a_fix_without_writing_a_diff():
    cli("sealer", "new", "my set", "last-page")
    cli("sealer", "checkout", "my set", "last-page", "--out", "edit")
    code = Path("edit/paging.py")
    code.write_text(code.read_text().replace("items // size", "-(-items // size)"))
    saved = cli_json("sealer", "fix", "my set", "last-page", "right-negate", "--worktree", "edit")
    assert saved["changed"] == ["paging.py"]
    assert cli_json("sealer", "validate", "my set")["valid"]
    cli("sealer", "grade", "my set", "last-page", "--patch", saved["path"])


def test_a_task_is_authored_into_a_vault_and_reviewed_there(workdir):
    replies = {"writer": Say("Junk."), "one": Say("VERDICT: fair"), "two": BAD_KEY}
    with ModelServer(lambda request: replies[request.model]) as server:
        url = ["--base-url", server.url]
        author = ["author", "--model", "openai/writer", "--family", "diagnosis", "--into", "holdout", *url]
        assert "holds 0 of the 1" in cli("sealer", *author, status=1).stdout
        replies["writer"] = BAD_KEY
        cli("sealer", *author, status=3)
        replies["writer"] = writes(ADD)
        assert cli_json("sealer", *author, "--params", '{"max_tokens": 9000}')["set"] == "holdout@1"
        assert server.requests[-1].body["max_tokens"] == 9000

        review = ["review", "holdout", "--model", "openai/one", "--model", "openai/two", *url]
        assert "resume the abstentions" in cli("sealer", *review, status=3).stdout
        replies["two"] = Say("Too strict \x1b[2J.\nVERDICT: unfair")
        said = cli("sealer", *review, status=1).stdout
    assert "Too strict \\x1b[2J." in said
    assert "0 of 1 tasks pass. The votes are model-labelled." in said
    assert not list(workdir.iterdir())


def test_imports_say_by_their_status_whether_all_that_was_named_came_in(tmp_path):
    repo = Repo(tmp_path / "lib")
    for files in (START, {"README": "Hello\n"}, FIX):
        repo.commit(files)
    assert "1 imported" in cli("sealer", "import", "git", repo.folder, "HEAD~2..", "--out", "set").stdout
    cli("sealer", "import", "git", repo.folder, "HEAD", "HEAD~1", "--out", "set", status=1)
    Path("rows.jsonl").write_text(json.dumps(ROW))
    cli("sealer", "import", "humanevalfix", "rows.jsonl", "--out", "set")
    assert [task["valid"] for task in cli_json("sealer", "validate", "set")["tasks"]] == [True, True]


def test_a_set_is_split_and_a_half_is_exported_for_harbor():
    write_set(Path("pool"), toy("a"), toy("b"), toy("c"))
    tune, holdout = cli_json("sealer", "derive", "pool", "--drop", "c", "--split", "--out", "new/")["sets"]
    assert (tune["set"], sorted(tune["tasks"] + holdout["tasks"])) == ("new-tune", ["a", "b"])
    assert cli_json("sealer", "export", "harbor", "new-tune", "--out", "harbor")["tasks"] == tune["tasks"]
    assert Path("harbor", *tune["tasks"], "tests/test.sh").is_file()


def test_public_halves_are_the_same_from_a_folder_and_through_a_runners_key(tmp_path):
    cli("sealer", "export", "public", write_set(Path("toys"), marked("add"), marked("sum")), "--out", "here")
    shutil.rmtree("toys")
    with sealed_host(tmp_path / "host", sealed_vault(tmp_path / "vault")) as host:
        env = {"FIXSEAL_SSH_COMMAND": host.runner}
        cli("sealer", "export", "public", "toy", "--vault", host.address, "--out", "there", env=env)
    tree = Tree.read(Path("there"))
    assert tree.digest == Tree.read(Path("here")).digest
    assert tree.under("add").keys() == {"issue.md", "repo/calc.py", "repo/tests/test_calc.py"}
    assert not any(MARKER.encode() in file.data or b"a + b" in file.data for file in tree.values())
    rows = [json.loads(line) for line in tree["tasks.jsonl"].data.splitlines()]
    assert [(row["instance_id"], row["problem_statement"]) for row in rows] == [
        (id, toy(id).issue) for id in ("add", "sum")
    ]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("derive toys", "--out DIR and --into NAME"),
        ("derive toys --out toys", "exists already"),
        ("derive toys --into ../x", "not a name"),
        ("new toys/add x", "is one task"),
        ("author --model writer --family diagnosis --out x", "PROVIDER/NAME"),
        ("author --model openai/w --family diagnosis --out x", "OPENAI_API_KEY is not set"),
        ("author --model openai/w --family diagnosis --out x --params [", "--params"),
        ("author --model openai/w --family diagnosis --out x --vault v", "--into"),
        ("author --model openai/w --family diagnosis --into ../x", "not a name"),
        ("import git absent HEAD --out x", "not a folder"),
        ("import git toys HEAD --out x", "not a git repository"),
        ("import humanevalfix absent --out x", "No such file"),
        ("export public toys --out toys", "exists already"),
    ],
)
def test_bad_usage_is_explained_and_changes_nothing(workdir, arguments, cause):
    write_set(Path("toys"))
    before = Tree.read(workdir).digest
    assert cause in cli("sealer", *arguments.split(), status=2).stderr
    assert Tree.read(workdir).digest == before
