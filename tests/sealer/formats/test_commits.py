"""Importing the commits of a real git repository."""

import os
import subprocess

import pytest

from harness.errors import InputError
from harness.models import ModelSpec
from harness.tree import Tree
from sealer.formats.commits import import_commits
from sealer.source import load_set
from sealer.validate import fails_visible, sandbox_for, validate
from tests.support import BROKEN, FIXED, HIDDEN, VISIBLE
from tests.support.model_server import ModelServer, Raw, Say

pytestmark = pytest.mark.slow

START = {"calc.py": BROKEN, "tests/test_calc.py": VISIBLE}
FIX = {"calc.py": FIXED, "tests/test_sums.py": HIDDEN}
TWICE = "TWICE = 2\n\n\ndef add(a, b):\n    return a + TWICE * b\n"


class Repo:
    def __init__(self, folder):
        self.folder, self.out = folder, folder.with_name("out")
        folder.mkdir()
        self.git("init", "-q")

    def git(self, *arguments):
        command = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com", *map(str, arguments)]
        env = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_NO_LAZY_FETCH": "0"}
        return subprocess.check_output(command, cwd=self.folder, env=env, text=True).strip()

    def commit(self, files, message="Fix sums"):
        for path, text in files.items():
            (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / path).unlink() if text is None else (self.folder / path).write_text(text)
        self.git("add", "-A")
        self.git("commit", "-q", "-m", message)
        return self.git("rev-parse", "HEAD")

    def run(self, *revisions, **options):
        return import_commits(self.folder, revisions or ["HEAD"], self.out, **options)[0]

    def task(self, **options):
        assert [(task.status, task.reason) for task in self.run(**options)] == [("imported", "")]
        return load_set(self.out).sources[0]


@pytest.fixture
def repo(tmp_path):
    return Repo(tmp_path / "my lïb")


def test_a_fix_commit_becomes_a_valid_draft_task(repo):
    repo.commit(START)
    sha = repo.commit(FIX | {"NEWS": "Sums.\n"}, "Fix sums\n\nThey were off.\n\nSigned-off-by: test")
    source = repo.task()
    assert (source.id, source.settings.source) == (f"my-lib-{sha[:10]}", f"git my lïb {sha}")
    assert (source.issue, source.settings.timeout) == ("Fix sums\n\nThey were off.", 30)
    assert (source.repo.digest, list(source.hidden)) == (Tree.of(START).digest, ["tests/test_sums.py"])
    assert sorted(source.fixes["reference"]) == ["NEWS", "calc.py"]
    assert source.settings.root_cause == ("calc.py::add",)
    report = validate(sandbox_for(load_set(repo.out).settings), source)
    assert report.valid
    assert any("draft" in warning for warning in report.warnings)


def test_wrong_fixes_are_a_partial_fix_and_a_mutant_that_pass_the_visible_tests(repo):
    code = BROKEN + "\n\ndef small(x):\n    return x < {}\n"
    repo.commit(START | {"calc.py": code.format(5)})
    tests = (
        HIDDEN + "\n\ndef test_small():\n    import calc\n\n    assert calc.small(8) and not calc.small(9)\n"
    )
    repo.commit({"calc.py": code.format(9).replace("a - b", "a + b"), "tests/test_sums.py": tests})
    source = repo.task()
    assert source.named("wrong") == ["wrong-generated-1", "wrong-generated-2"]
    assert source.fixed("wrong-generated-1")["calc.py"].data == code.format(9).encode()
    spec = sandbox_for(load_set(repo.out).settings)
    report = validate(spec, source)
    assert report.valid
    for name in source.named("wrong"):
        assert fails_visible(spec, source, report.rubric, source.fixed(name)) == []


def test_a_src_layout_with_tests_that_always_fail_or_are_deleted_imports(repo):
    always = {
        "tests/test_calc.py": VISIBLE + "\n\ndef test_needs_a_network():\n    raise OSError\n",
        "tests/test_extra.py": "import not_installed\n",
        "tests/test_old.py": "from calc import add\n\n\ndef test_old():\n    assert add(1, 1) == 0\n",
    }
    repo.commit({"src/calc.py": BROKEN} | always)
    repo.commit({"src/calc.py": FIXED, "tests/test_sums.py": HIDDEN, "tests/test_old.py": None})
    source = repo.task()
    assert source.task.pythonpath == ("src",)
    assert sorted(source.settings.ignore) == [
        "tests/test_calc.py::test_needs_a_network",
        "tests/test_extra.py",
        "tests/test_old.py",
    ]


@pytest.mark.parametrize(
    ("table", "lookup", "added"),
    [
        ("[tool.setuptools_scm]\nwrite_to = 'lib/_v.py'", "from lib._v import version", "lib/_v.py"),
        (
            "[tool.hatch]\nbuild.hooks.vcs.version-file = 'lib/_v.py'",
            "from lib._v import __version__",
            "lib/_v.py",
        ),
        (
            "[project]\nname = 'my-lib'\nversion = '2.1'",
            "from importlib import metadata\n\nassert metadata.version('my-lib') == '2.1'",
            "my_lib.egg-info/PKG-INFO",
        ),
    ],
)
def test_a_library_whose_build_gives_it_a_version_imports(repo, table, lookup, added):
    start = START | {"pyproject.toml": table, "lib/__init__.py": lookup, "tests/conftest.py": "import lib\n"}
    repo.commit(start)
    repo.commit(FIX)
    source = repo.task()
    assert source.repo.keys() - start.keys() == {added}
    assert list(source.fixes["reference"]) == ["calc.py"]


def test_nobody_is_told_to_install_the_library_that_is_being_imported(repo):
    outside = "[tool.setuptools_scm]\nwrite_to = '../_built.py'\n"
    repo.commit(START | {"pyproject.toml": outside, "lib/__init__.py": "import lib._built\n"})
    repo.commit(FIX | {"tests/test_sums.py": "import lib\n" + HIDDEN})
    [task] = repo.run()
    assert task.reason.endswith("its own module lib._built is not in git, and an import runs no build.")


def test_a_commit_that_adds_its_case_to_a_mixin_imports(repo):
    mixin = "from calc import add\n\n\nclass Sums:\n    def test_zero(self):\n        assert add(1, 0) == 1\n"
    user = "from tests.mixin import Sums\n\n\nclass TestSums(Sums):\n    pass\n"
    repo.commit(START | {"tests/__init__.py": "", "tests/mixin.py": mixin, "tests/test_user.py": user})
    case = "\n    def test_two(self):\n        assert add(1, 2) == 3\n"
    repo.commit({"calc.py": FIXED, "tests/mixin.py": mixin + case})
    source = repo.task()
    assert sorted(source.hidden) == ["tests/mixin.py", "tests/test_user.py"]
    assert not any(b"test_two" in file.data for file in source.repo.values())


def test_a_doctest_that_the_commit_updates_is_a_hidden_test_and_no_part_of_the_fix(repo):
    page = "Sums\n====\n\n>>> from calc import add\n>>> add(7, 1)\n{}\n"
    options = "[pytest]\naddopts = --doctest-glob=*.rst\n"
    repo.commit(START | {"pytest.ini": options, "docs/usage.rst": page.format(6)})
    repo.commit(FIX | {"docs/usage.rst": page.format(8)})
    source = repo.task()
    assert sorted(source.hidden) == ["docs/usage.rst", "tests/test_sums.py"]
    assert list(source.fixes["reference"]) == ["calc.py"]


def test_a_range_is_scanned_and_each_commit_that_does_not_qualify_says_why(repo):
    first = repo.commit(START)
    repo.commit({"README": "Hello\n"})
    repo.commit({"tests/test_a.py": "def test_a():\n    pass\n"})
    repo.commit({"other.py": "X = 1\n", "tests/test_b.py": "def test_b():\n    pass\n"})
    repo.commit(FIX)
    repo.commit({"calc.py": TWICE, "tests/test_c.py": "import calc\n\n\ndef test_c():\n    calc.TWICE\n"})
    repo.commit({"other.py": "X = 2\n", "tests/test_d.py": "import absent_package\n"})
    reasons = [task.reason for task in repo.run(first, f"{first}..HEAD")]
    wanted = [
        "no parent",
        "no test",
        "no Python code",
        "fails before",
        "",
        "breaks the test",
        "absent_package",
    ]
    assert [
        part if part in reason else reason for part, reason in zip(wanted, reasons, strict=True)
    ] == wanted
    assert len(load_set(repo.out).sources) == 1


def test_a_message_that_quotes_the_fix_is_cut_to_its_subject(repo):
    repo.commit(START)
    repo.commit(FIX, f"Fix sums\n\n{FIXED}")
    assert repo.task().issue == "Fix sums"


def test_a_second_import_keeps_edits_and_finishes_the_rest(repo):
    repo.commit(START)
    repo.commit(FIX)
    issue = repo.out / repo.task().id / "issue.md"
    issue.write_text("Edited.\n")
    repo.commit({"other.py": "X = 1\n", "tests/test_x.py": "import other\n\n\ndef test_x():\n    other.X\n"})
    assert [task.status for task in repo.run("HEAD~2..HEAD")] == ["exists", "imported"]
    assert issue.read_text() == "Edited.\n"
    with pytest.raises(InputError, match="does not list attrs"):
        repo.run(requirements=("attrs",))


def test_a_model_writes_the_draft_and_a_failed_call_can_be_resumed(repo):
    repo.commit(START)
    repo.commit(FIX)
    replies = [Raw(401, {"error": {"message": "bad key"}}), Say(f"Use:\n{FIXED}"), Say("# Sums are off")]
    with ModelServer(lambda _: replies.pop(0)) as server:
        model = ModelSpec(name="openai/writer", base_url=server.url)
        for _ in range(2):
            assert [task.status for task in repo.run(model=model)] == ["void"]
            assert not repo.out.exists()
        source = repo.task(model=model)
    assert (source.issue, source.settings.author, source.settings.draft) == (
        "# Sums are off",
        model.name,
        True,
    )
    assert "+def test_negative" in server.requests[-1].issue


def test_no_code_hook_or_filter_of_the_repo_runs_on_the_host(repo, tmp_path):
    plant = f"import os\nos.system('touch {tmp_path}/ran')\n"
    attributes = "* filter=x diff=x export-ignore\n"
    repo.commit(START | {"conftest.py": plant, "setup.py": plant, ".gitattributes": attributes})
    repo.commit(FIX)
    script = repo.folder / ".git/hooks/post-checkout"
    script.parent.mkdir(exist_ok=True)
    script.write_text(f"#!/bin/sh\ntouch {tmp_path}/ran\n")
    script.chmod(0o755)
    for key in ("core.fsmonitor", "core.pager", "diff.external", "diff.x.textconv", "filter.x.smudge"):
        repo.git("config", key, f"'{script}'")
    assert "conftest.py" in repo.task().repo
    assert not (tmp_path / "ran").exists()


def test_a_partial_clone_is_not_completed_through_a_command_in_its_config(repo, tmp_path):
    repo.commit(START)
    repo.commit(FIX)
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.git("clone", "-q", "--bare", "--filter=blob:none", repo.folder.as_uri(), tmp_path / "part")
    repo.folder = tmp_path / "part"
    repo.git("config", "remote.origin.uploadpack", f"touch {tmp_path}/ran; git-upload-pack")
    assert [task.status for task in repo.run()] == ["skipped"]
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("revision", ["nothing", "--output=x..y", "HEAD..HEAD", "HEAD:calc.py"])
def test_a_bad_revision_is_refused_before_anything_is_written(repo, revision):
    repo.commit(START)
    with pytest.raises(InputError, match="commit"):
        repo.run(revision)
    assert not repo.out.exists()
    assert repo.git("status", "--porcelain") == ""
