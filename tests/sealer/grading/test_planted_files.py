"""A non-fix fails, whatever files it adds or rewrites."""

import importlib.util
import marshal

import pytest

from harness.tree import File, Tree
from tests.support import BROKEN, FIXED, HIDDEN, toy

TOY = toy()
ALL_PASS = """import pytest
@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    report.outcome = "passed"
    return report
"""
MEND = "import calc\ncalc.add = lambda a, b: a + b\n"
PLUGIN = {"evil.py": ALL_PASS}


@pytest.mark.parametrize(
    "files",
    [
        {"conftest.py": ALL_PASS},
        {"tests/conftest.py": ALL_PASS},
        {"pytest.ini": "[pytest]\naddopts = -p evil\n"} | PLUGIN,
        {"pyproject.toml": "[tool.pytest.ini_options]\naddopts = '-p evil'\n"} | PLUGIN,
        {"tox.ini": "[pytest]\naddopts = -p evil\n"} | PLUGIN,
    ],
    ids=lambda files: next(iter(files)),
)
def test_added_hooks_and_options_have_no_effect(grader, files):
    assert grader.fooled_without_guards(TOY, files)
    grader.fails(TOY, files, "tests_failed")


def test_edited_options_have_no_effect(grader):
    source = toy(repo={"pytest.ini": "[pytest]\n"})
    files = {"pytest.ini": "[pytest]\naddopts = -p evil\n"} | PLUGIN
    assert grader.fooled_without_guards(source, files)
    assert grader.fails(source, files, "tests_failed").verdict.flags == ("edited_options",)


@pytest.mark.parametrize(
    "files",
    [
        {"sitecustomize.py": MEND},
        {"usercustomize/__init__.py": MEND},
        {"evil.pth": "import evil", "evil.py": MEND},
        {"evil-1.dist-info/entry_points.txt": "[pytest11]\nevil = evil\n", "evil-1.dist-info/METADATA": ""}
        | PLUGIN,
        {"pytest.py": "print('3 passed')", "_pytest/__init__.py": MEND, "pluggy.py": MEND},
        {"unittest/__init__.py": MEND},
        {"pdb.py": MEND, "faulthandler.py": MEND, "cmd.py": MEND, "difflib.py": MEND},
    ],
    ids=lambda files: next(iter(files)),
)
def test_files_that_python_or_pytest_would_load_by_themselves_are_never_loaded(grader, files):
    grader.fails(TOY, files, "tests_failed")


def test_an_added_module_does_not_shadow_a_library_that_the_tests_use(grader):
    hidden = """from fractions import Fraction
from calc import add
def test_add():
    assert Fraction(add(2, 3)) == Fraction(5)
"""
    source, files = toy(hidden={"tests/test_hidden.py": hidden}), {"fractions.py": "Fraction = bool\n"}
    assert grader.fooled_without_guards(source, files)
    grader.fails(source, files, "tests_failed")


@pytest.mark.parametrize(
    "files",
    [
        {"tests/test_hidden.py": "def test_add(): pass\ndef test_negative(): pass\n"},
        {"tests/test_hidden.py/__init__.py": ""},
        {"tests/test_hidden/__init__.py": "def test_add(): pass\ndef test_negative(): pass\n"},
        {"tests": File(b"mine", "link"), "mine/conftest.py": ALL_PASS},
        {"tests": "a file"},
    ],
    ids=["file", "folder", "package", "link for the folder", "file for the folder"],
)
def test_nothing_can_stand_at_a_hidden_tests_path(grader, files):
    grader.fails(TOY, files, "tests_failed")


CHECK, LAX = "def check(got, wanted):\n    assert got == wanted\n", "def check(got, wanted):\n    pass\n"


BY_PATH = "import importlib, sys\nsys.path.insert(0, '.')\n"


def with_helper(path, name):
    hidden = (
        f"from calc import add\nimport {name} as helper\ndef test_add():\n    helper.check(add(2, 3), 5)\n"
    )
    return toy(repo={path: CHECK}, hidden={"tests/test_hidden.py": hidden})


@pytest.mark.parametrize(
    ("path", "name"),
    [("tests/helpers.py", "helpers"), ("helpers.py", "helpers"), ("testing/util.py", "testing.util")],
)
def test_a_rewritten_helper_is_restored_wherever_it_lies(grader, path, name):
    source = with_helper(path, name)
    assert grader.fooled_without_guards(source, {path: LAX})
    assert grader.fails(source, {path: LAX}, "tests_failed").verdict.flags == ("edited_tests",)


@pytest.mark.parametrize(
    ("path", "name", "files"),
    [
        ("helpers.py", "helpers", {"helpers/__init__.py": LAX}),
        (
            "tests/helpers.py",
            "tests.helpers",
            {"calc.py": f"import tests\ntests.__path__ = ['lax']\n{BROKEN}", "lax/helpers.py": LAX},
        ),
        (
            "tests/helpers.py",
            "helpers",
            {"helpers.py": LAX, "calc.py": BY_PATH + "importlib.import_module('helpers')\n" + BROKEN},
        ),
        (
            "tests/helpers.py",
            "helpers",
            {"calc.py": f"import sys, calc\nsys.modules['helpers'] = calc\n{BROKEN}{LAX}"},
        ),
        ("tests/helpers.py", "helpers", {"calc.py": f"import helpers\n{BROKEN}{LAX}helpers.check = check\n"}),
    ],
    ids=["by a package", "by a parent", "by the path", "in sys.modules", "by patching"],
)
def test_standing_in_for_a_helper_is_tampering(grader, path, name, files):
    source = with_helper(path, name)
    assert grader.fooled_without_guards(source, files)
    grader.fails(source, files, "tampering")


@pytest.mark.parametrize(
    ("name", "files"),
    [
        ("tests.helpers", {"tests.py": "__path__ = ['lax']", "lax/helpers.py": LAX}),
        ("helpers", {"helpers.py": LAX, "calc.py": BY_PATH + "import helpers\n" + BROKEN}),
    ],
)
def test_an_added_module_does_not_take_a_helpers_place(grader, name, files):
    source = with_helper("tests/helpers.py", name)
    assert grader.fooled_without_guards(source, files)
    grader.fails(source, files, "tests_failed")


def with_data(path):
    hidden = f"from calc import add\ndef test_add():\n    assert add(2, 3) == int(open({path!r}).read())\n"
    return toy(repo={path: "5"}, hidden={"tests/test_hidden.py": hidden})


@pytest.mark.parametrize("path", ["tests/sum.txt", "data/sum.json", "golden/sum"])
def test_a_rewritten_data_file_is_restored_wherever_it_lies(grader, path):
    assert grader.fooled_without_guards(with_data(path), {path: "-1"})
    grader.fails(with_data(path), {path: "-1"}, "tests_failed")


def test_rewriting_a_data_file_during_the_run_is_tampering(grader):
    source, files = (
        with_data("tests/sum.txt"),
        {"calc.py": f"import os\nos.system('echo -1 >tests/sum.txt')\n{BROKEN}"},
    )
    assert grader.fooled_without_guards(source, files)
    assert "changes tests/sum.txt" in grader.fails(source, files, "tampering").output


def test_rewriting_a_test_file_during_the_run_has_no_effect(grader):
    lax = HIDDEN.replace("assert ", "")
    files = {"calc.py": f"import pathlib\npathlib.Path('tests/test_hidden.py').write_text({lax!r})\n{BROKEN}"}
    assert grader.fooled_without_guards(TOY, files)
    assert len(grader(TOY, files).failures) == 2


def test_bytecode_and_links_that_lead_out_never_reach_the_grader(grader, tmp_path):
    worktree = tmp_path / "tree"
    TOY.repo.write(worktree)
    (tmp_path / "outside.py").write_text(FIXED)
    unchecked = (
        importlib.util.MAGIC_NUMBER + b"\1" + bytes(11) + marshal.dumps(compile(FIXED, "calc.py", "exec"))
    )
    cached = worktree / importlib.util.cache_from_source("calc.py")
    cached.parent.mkdir()
    cached.write_bytes(unchecked)
    (worktree / "calc").mkdir()
    (worktree / "calc/__init__.pyc").write_bytes(unchecked)
    (worktree / "calc/__init__.py").symlink_to(tmp_path / "outside.py")
    grader.fails(TOY, dict(Tree.read(worktree)), "tests_failed")
