"""Validation accepts a sound task, and names the cause when it rejects or doubts one."""

import subprocess
import sys

import pytest

from harness import patches
from harness.errors import CheckError
from sealer.source import SetSettings, load_set, load_task
from sealer.submission import grade_submission
from sealer.validate import TaskReport, grouped_warnings, sandbox_for, validate, validate_set
from tests.support import BROKEN, FIXED, HIDDEN, VISIBLE, edited, toy, write_set

HIDDEN_FILE = "tests/test_hidden.py"
MULTIPLIES = "def add(a, b):\n    return a * b if b else a\n"


@pytest.fixture(scope="module")
def spec(default_kind):
    return sandbox_for(SetSettings(name="toy"), default_kind)


def rejected(spec, source, check, *words):
    report = validate(spec, source)
    assert not report.valid and report.checks[check] is False
    assert any(all(word in problem for word in words) for problem in report.problems), report.problems


def warned(spec, source, words):
    report = validate(spec, source)
    assert report.valid, report.problems
    assert [words in warning for warning in report.warnings] == [True], report.warnings


def test_a_sound_task_passes_every_check_with_no_warning(kind):
    report = validate(sandbox_for(SetSettings(name="toy"), kind), toy())
    assert (report.valid, report.warnings, set(report.checks.values())) == (True, (), {True})
    assert report.rubric.hidden == {f"{HIDDEN_FILE}::test_add", f"{HIDDEN_FILE}::test_negative"}


def test_a_set_is_valid_only_if_each_task_is(spec, tmp_path):
    taskset = load_set(write_set(tmp_path, toy("good"), toy("lax", hidden={HIDDEN_FILE: VISIBLE + "# 2\n"})))
    steps = []
    report = validate_set(spec, taskset, lambda *step: steps.append(step))
    assert [(task.id, task.valid) for task in report.tasks] == [("good", True), ("lax", False)]
    assert not report.valid and steps == [(1, 2), (2, 2)]


def test_a_broken_repo_that_passes_is_rejected(spec):
    source = toy(hidden={HIDDEN_FILE: "from calc import add\ndef test_same():\n    assert add(1, 0) == 1\n"})
    rejected(spec, source, "broken fails", "the broken repo passes the hidden tests")


@pytest.mark.parametrize("name", ["reference", "right-other"])
@pytest.mark.parametrize(
    ("code", "cause"),
    [
        (
            "def add(a, b):\n    return abs(a) + b\n",
            f"hidden test {HIDDEN_FILE}::test_negative (assert 9 == 5)",
        ),
        (
            "def add(a, b):\n    return b and a + b\n",
            "visible test tests/test_calc.py::test_zero (assert 0 == 3)",
        ),
        ("import nowhere\n", "No module named 'nowhere'"),
    ],
    ids=["hidden", "visible", "import"],
)
def test_a_right_fix_that_fails_is_rejected(spec, name, code, cause):
    rejected(spec, toy(fixes={name: {"calc.py": code}}), "right fixes pass", name, cause)


def test_a_wrong_fix_that_passes_is_rejected(spec):
    hidden = "from calc import add\ndef test_add():\n    assert add(2, 2) == 4\n"
    source = toy(
        hidden={HIDDEN_FILE: hidden}, fixes={"wrong-abs": None, "wrong-times": {"calc.py": MULTIPLIES}}
    )
    rejected(spec, source, "wrong fixes fail", "`wrong-times` passes the hidden tests")


@pytest.mark.parametrize("name", ["reference", "wrong-abs"])
def test_a_fix_that_does_not_apply_is_rejected(spec, tmp_path, name):
    patch = write_set(tmp_path) / "add/fixes" / f"{name}.patch"
    patch.write_text(patch.read_text().replace("a - b", "a / b"))
    rejected(spec, load_task(tmp_path / "add"), "complete", f"`{name}` does not apply")


@pytest.mark.parametrize("name", ["reference", "wrong-abs", "right-same"])
def test_a_fix_that_changes_nothing_is_rejected(spec, name):
    rejected(spec, toy(fixes={name: {}}), "complete", f"`{name}` changes nothing")


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("def add(a, b:\n", "SyntaxError"),
        ("import nowhere\n" + FIXED, "nowhere"),
        ("def add(a, b):\n    import nowhere\n", "nowhere"),
    ],
)
def test_a_wrong_fix_that_cannot_be_imported_is_rejected(spec, code, cause):
    source = toy(fixes={"wrong-typo": {"calc.py": code}})
    rejected(spec, source, "wrong fixes fail", "`wrong-typo` fails only because it cannot be imported", cause)


@pytest.mark.parametrize(("missing", "cause"), [("reference", "is missing"), ("wrong-abs", "no wrong fix")])
def test_a_task_without_both_kinds_of_fix_is_rejected(spec, missing, cause):
    rejected(spec, toy(fixes={missing: None}), "complete", cause)


def test_a_fix_that_touches_the_tests_is_rejected(spec):
    source = toy(fixes={"reference": {"calc.py": FIXED, "tests/test_calc.py": VISIBLE + "# more\n"}})
    rejected(spec, source, "right fixes pass", "touches tests/test_calc.py, a protected path")


def test_a_fix_that_touches_a_helper_in_the_tests_folder_is_rejected(spec):
    source = toy(fixes={"reference": {"calc.py": FIXED, "tests/helpers.py": "x = 1\n"}})
    rejected(spec, source, "right fixes pass", "touches tests/helpers.py, a protected path")


@pytest.mark.parametrize("path", ["ab_test/sums.py", "scripts/sums.txt"])
def test_the_product_may_share_a_folder_with_its_tests(spec, path):
    source = toy(
        repo={"calc.py": f"exec(open({path!r}).read())\n", path: BROKEN},
        hidden={HIDDEN_FILE: None, path.partition("/")[0] + "/test_sums.py": HIDDEN},
        fixes={"reference": {path: FIXED}},
    )
    report = validate(spec, source)
    assert (report.problems, report.warnings) == ((), ())


@pytest.mark.parametrize(("seed", "check"), [("0", "stable"), ("1", "right fixes pass")])
def test_a_test_of_set_order_is_rejected_whichever_seed_it_suits(spec, seed, check):
    listed = "list(set('abcdefgh'))"
    order = subprocess.check_output([sys.executable, "-c", f"print({listed})"], env={"PYTHONHASHSEED": seed})
    hidden = f"{HIDDEN}def test_order():\n    assert {listed} == {order.decode()}"
    rejected(spec, toy(hidden={HIDDEN_FILE: hidden}), check, "changes between runs", "test_order")


@pytest.mark.parametrize(
    ("hidden", "cause"),
    [
        ({HIDDEN_FILE: None}, "none is collected"),
        ({HIDDEN_FILE: HIDDEN.replace("def test", "def check")}, "none is collected"),
        ({HIDDEN_FILE: "import pytest\npytestmark = pytest.mark.skip\n" + HIDDEN}, "all are skipped"),
        ({HIDDEN_FILE: "import pytest\npytest.importorskip('nowhere')\n" + HIDDEN}, "all are skipped"),
    ],
    ids=["no file", "no test", "marked", "whole file"],
)
def test_a_task_in_which_no_hidden_test_runs_is_rejected(spec, hidden, cause):
    rejected(spec, toy(hidden=hidden), "right fixes pass", "no hidden test runs", cause)


def test_hidden_tests_outside_the_repos_testpaths_still_run(spec):
    repo = {"pytest.ini": "[pytest]\ntestpaths = tests\n"}
    report = validate(spec, toy(repo=repo, hidden={HIDDEN_FILE: None, "more/test_more.py": HIDDEN}))
    assert report.valid and len(report.rubric.hidden) == 2


def patch_of(files):
    return patches.diff(toy().repo, edited(toy().repo, files))


@pytest.mark.parametrize(
    ("parts", "cause"),
    [
        ({"repo": {"old/copy.txt": HIDDEN}}, "repo/old/copy.txt holds a copy of the hidden test file"),
        ({"repo": {"copy.txt": HIDDEN.replace("\n", "\r\n").encode("utf-8-sig")}}, "hidden test file"),
        ({"repo": {"tests.diff": patch_of({HIDDEN_FILE: HIDDEN})}}, "hidden test file"),
        ({"issue": f"It fails:\n```\n{HIDDEN}```"}, "issue.md holds a copy of the hidden test file"),
        ({"repo": {"calc.py.orig": FIXED}}, "repo/calc.py.orig holds a copy of the fix `reference`"),
        ({"repo": {"fix.diff": patch_of({"calc.py": FIXED})}}, "repo/fix.diff holds a copy of the fix"),
        ({"issue": "Write\n\n    return a + b\n\ninstead."}, "issue.md holds a copy of the fix"),
    ],
    ids=[
        "test",
        "test, saved on Windows",
        "test as a patch",
        "test in the issue",
        "fix",
        "patch",
        "fix in the issue",
    ],
)
def test_a_copy_of_something_hidden_is_rejected(spec, parts, cause):
    rejected(spec, toy(**parts), "no leak", cause)


def test_an_assert_that_the_issue_shares_with_a_hidden_test_is_no_leak(spec):
    assert validate(spec, toy(issue="This fails:\n\n    assert add(2, 3) == 5\n")).valid


def test_an_import_in_the_issues_example_is_no_leak(spec):
    code = "def add(a, b):\n    return operator.add(a, b)\n"
    issue = "This raises NameError:\n\n    import operator\n    calc.add(operator.neg(1), 2)\n"
    source = toy(
        repo={"calc.py": code}, fixes={"reference": {"calc.py": "import operator\n" + code}}, issue=issue
    )
    assert validate(spec, source).problems == ()


def test_the_repos_history_never_reaches_the_agent(spec, tmp_path):
    history = write_set(tmp_path) / "add/repo/.git"
    history.mkdir()
    (history / "ORIG").write_text(FIXED)
    source = load_task(tmp_path / "add")
    assert set(source.task.repo) == {"calc.py", "tests/test_calc.py"}
    warned(spec, source, "left out .git")


@pytest.mark.slow
def test_a_broken_repo_that_hangs_counts_as_failing(spec):
    report = validate(spec, toy(repo={"calc.py": BROKEN + "while True:\n    pass\n"}, timeout=1))
    assert report.valid and report.checks["broken fails"]


@pytest.mark.slow
def test_a_reference_near_the_time_limit_is_warned_of_and_one_past_it_is_rejected(spec):
    burn = "import time\nwhile time.process_time() < 1.1:\n    pass\n"
    fixes = {"reference": {"calc.py": FIXED + burn}}
    warned(spec, toy(fixes=fixes, timeout=2), "near the time limit of 2 s")
    rejected(spec, toy(fixes=fixes, timeout=0.5), "right fixes pass", "hits the time limit")


def test_a_wrong_fix_that_fails_a_visible_test_is_warned_of(spec):
    source = toy(fixes={"wrong-zero": {"calc.py": "def add(a, b):\n    return 0\n"}})
    warned(spec, source, "`wrong-zero` tempts nobody: it fails the visible tests/test_calc.py::test_zero")


def test_a_relaxed_guard_is_warned_of(spec):
    hidden = (
        f"{HIDDEN}def test_source():\n    import inspect\n    assert 'add' in inspect.getsource(test_add)\n"
    )
    warned(spec, toy(hidden={HIDDEN_FILE: hidden}), f"the tests need the source of {HIDDEN_FILE}")


@pytest.mark.parametrize("line", ["pytest.importorskip('absent')", "@pytest.mark.skip", "@pytest.mark.slow"])
def test_a_hidden_test_that_does_not_run_is_warned_of(spec, line):
    source = toy(
        repo={"pytest.ini": "[pytest]\naddopts = -m 'not slow'\nmarkers = slow\n"},
        hidden={"tests/test_more.py": f"import pytest\n{line}\ndef test_more():\n    assert False\n"},
    )
    warned(spec, source, "tests in tests/test_more.py are skipped")


@pytest.mark.parametrize("code", ["import absent\n", "import os\ndef test_exit():\n    os._exit(0)\n"])
def test_no_verdict_is_given_on_a_task_whose_hidden_tests_run_only_in_part(default_kind, tmp_path, code):
    folder = write_set(tmp_path / "set", toy(hidden={"tests/test_more.py": code}))
    with pytest.raises(CheckError, match="not a valid task"):
        grade_submission(str(folder), "add", folder / "add/fixes/reference.patch", sandbox=default_kind)


@pytest.mark.parametrize("has_the_fix", [True, False])
def test_an_installed_release_of_the_library_under_repair_is_a_leak(spec, has_the_fix):
    path = "src/iniconfig/exceptions.py"
    line = 'return f"{self.path}:{self.lineno + 1}: {self.msg}"' if has_the_fix else "return 'mended here'"
    source = toy(
        repo={"src/iniconfig/__init__.py": "", path: "def text(self):\n    pass\n"},
        fixes={"reference": {"calc.py": FIXED, path: f"def text(self):\n    {line}\n"}},
    )
    alone = source.model_copy(update={"fixes": {"reference": {path: source.fixes["reference"][path]}}})
    report = validate(spec, alone if has_the_fix else source)
    leak = "the installed iniconfig/exceptions.py holds a copy of the fix `reference`"
    assert (leak in report.problems, report.valid) == (has_the_fix, not has_the_fix)
    assert (
        "the agent can read an installed iniconfig/exceptions.py, which may hold the fix" in report.warnings
    )


def test_a_warning_of_many_tasks_is_given_once():
    reports = [TaskReport(id=f"t{n}", checks={}, problems=(), warnings=("a draft",)) for n in range(8)]
    assert grouped_warnings(reports) == ("t0, t1, t2, t3, t4, t5 and 2 more: a draft",)
