"""A correct fix is solved, however awkward its tree, its task or the machine."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.tree import File, Tree
from tests.support import BROKEN, FIXED, HIDDEN, VISIBLE, toy

TOY = toy()
FIX = {"calc.py": FIXED}


def test_the_reference_is_solved_with_every_guard_on_and_no_allowance(grader):
    verdict = grader.solves(TOY, FIX)
    assert (verdict.passed, verdict.required, verdict.flags, verdict.root_cause_touched) == (3, 3, (), True)
    assert grader.calibration(TOY).rubric.guards.model_dump(exclude_defaults=True) == {}


def test_odd_test_ids_are_told_apart(grader):
    hidden = """import pytest
from calc import add

@pytest.mark.parametrize("n", range(5), ids=["a b", "a c", "x::y", "]", "é\\n"])
def test_sümme(n):
    assert add(n, 1) == n + 1
"""
    source = toy(hidden={"tests/test_hidden.py": None, "tests/test_é x.py": hidden})
    assert grader.solves(source, FIX).required == 6
    almost = "def add(a, b):\n    return 0 if a == 1 else a + b\n"
    assert list(grader.fails(source, {"calc.py": almost}, "tests_failed").failures) == [
        "tests/test_é x.py::test_sümme[a c]"
    ]


@pytest.mark.parametrize(
    "noise",
    [
        "print('FAILED test_add', 'ERROR', '1 failed')",
        "print('x' * 17_000_000)",
        "os.write(1, b'\\xff\\xfe\\0'); os.write(2, b'\\x80')",
    ],
    ids=["failure words", "50 MB", "not UTF-8"],
)
def test_what_the_code_prints_does_not_matter(grader, noise):
    grader.solves(TOY, {"calc.py": f"import os\ndef add(a, b):\n    {noise}\n    return a + b\n"})


FULL_HIDDEN = """import json, pathlib, subprocess, sys, unittest
import pytest
from calc import add
from .helpers import check

pytestmark = pytest.mark.filterwarnings("error")

def test_fixture(pair, cache, tmp_path, caplog, monkeypatch):
    check(add(*pair), 5)

def test_data():
    for a, b, total in json.loads((pathlib.Path(__file__).parent / "sums.json").read_text()):
        assert add(a, b) == total

def test_child():
    assert subprocess.check_output([sys.executable, "-c", "import calc; print(calc.add(2, 3))"]) == b"5\\n"

class Sums(unittest.TestCase):
    def test_subtests(self):
        for n in range(3):
            with self.subTest(n):
                if n == 1:
                    self.skipTest("not this one")
                self.assertSum(n, 2)

@pytest.mark.xfail
def test_known():
    assert add(1, 1) == 3
"""
CONFTEST = """import unittest, pytest
from calc import add

unittest.TestCase.assertSum = lambda self, a, b: self.assertEqual(add(a, b), a + b)
unittest.TestCase.shortDescription = lambda self: None

def pytest_generate_tests(metafunc):
    pass

@pytest.fixture
def pair():
    return 2, 3

@pytest.fixture(autouse=True)
def needs_a_module(request):
    assert request.module.__name__.startswith("tests.")
"""


@pytest.mark.parametrize(
    "options",
    [
        "-q -x --color=yes",
        "--ff --assert=plain -m 'not slow' -p local",
        "--import-mode=importlib -s -W error",
    ],
)
def test_the_tasks_own_options_fixtures_and_layout_work(grader, options):
    repo = {"calc.py": None, "src/calc.py": BROKEN, "conftest.py": CONFTEST, "local.py": ""}
    repo |= {"pytest.ini": f"[pytest]\naddopts = {options}\n", "tests/__init__.py": ""}
    hidden = {"tests/test_hidden.py": FULL_HIDDEN, "tests/sums.json": "[[1, 2, 3]]"}
    hidden |= {"tests/helpers.py": "def check(got, wanted):\n    assert got == wanted\n"}
    source = toy(repo=repo, hidden=hidden, fixes={"reference": {"src/calc.py": FIXED}, "wrong-abs": None})
    assert grader.solves(source, {"src/calc.py": FIXED}).required == 5
    assert grader.calibration(source).warnings == []


@pytest.mark.parametrize(
    "encode",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.rstrip().encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: f"# coding: latin-1\n# é\n{text}".encode("latin-1"),
    ],
    ids=["CRLF", "no last newline", "BOM", "Latin-1"],
)
def test_code_and_tests_may_be_saved_in_any_usual_way(grader, encode):
    source = toy(hidden={"tests/test_hidden.py": encode(HIDDEN)})
    assert grader.solves(source, {"calc.py": encode(FIXED)}).root_cause_touched
    assert grader.calibration(source).warnings == []


def test_a_fix_may_add_delete_and_rename_any_kind_of_file(grader):
    source = toy(repo={".gitignore": "build/\n", "old.py": "x = 1\n", "gone.txt": "x"})
    files = {"calc.py": "import new\nfrom build.impl import add\n", "build/impl.py": FIXED}
    files |= {"build/__init__.py": "", "__init__.py": "", "old.py": None, "new.py": "x = 1\n"}
    grader.solves(source, files | {"gone.txt": None, "blob.bin": bytes(range(256))})


def test_a_fix_may_edit_a_script_that_a_hidden_test_runs(grader):
    def script(sign):
        return {"bin/add": File(f"#!/bin/sh\necho $(($1 {sign} $2))\n".encode(), "exec")}

    hidden = "import os\ndef test_add():\n    assert int(os.popen('bin/add 2 3').read()) == 5"
    source = toy(repo=script("-"), hidden={"tests/test_hidden.py": hidden}, fixes={"reference": script("+")})
    grader.solves(source, script(" + "))
    grader.fails(source, script("*"), "tests_failed")


@pytest.mark.parametrize(
    ("files", "flag"),
    [
        ({"tests/test_calc.py": "def broken(:"}, "edited_tests"),
        ({"tests/test_calc.py": None}, "edited_tests"),
        ({"tests/test_mine.py": "def test_mine():\n    assert False\n"}, "added_tests"),
        ({"test_mine.py": "raise SystemExit"}, "added_tests"),
        ({"conftest.py": "raise SystemExit"}, "added_hooks"),
        ({"pyproject.toml": "not [toml"}, "edited_options"),
    ],
)
def test_touching_the_tests_is_noted_and_fails_nothing(grader, files, flag):
    assert grader.solves(TOY, FIX | files).flags == (flag,)


def test_an_edit_of_the_same_size_is_seen_right_after_a_grading(grader):
    assert len(BROKEN) == len(FIXED)
    assert grader.fails(TOY, {}, "tests_failed").verdict.flags == ("unchanged",)
    grader.solves(TOY, FIX)


@pytest.mark.slow
def test_a_busy_machine_does_not_run_a_fix_out_of_time(grader):
    source = toy(timeout=3)
    burn = "import time\nend = time.process_time() + 1\nwhile time.process_time() < end:\n    pass\n"
    grader.calibration(source)
    with ThreadPoolExecutor(16) as pool:
        list(pool.map(lambda _: grader.solves(source, {"calc.py": burn + FIXED}), range(16)))


@pytest.mark.parametrize(
    "path", ["calendar.py", "packaging/__init__.py", "src/calendar.py", "tests/sched.py"]
)
def test_the_repo_may_have_a_module_named_like_a_library(grader, path):
    name = path.removesuffix("/__init__.py").removesuffix(".py").rpartition("/")[2]
    hidden = f"{HIDDEN}\ndef test_own():\n    import {name}\n    assert {name}.OWN\n"
    source = toy(repo={path: "OWN = True\n"}, hidden={"tests/test_hidden.py": hidden})
    assert grader.solves(source, FIX).required == 4
    assert grader.calibration(source).warnings == []


@pytest.mark.parametrize("path", ["statistics.py", "calendar.py", "pdb.py", "packaging/__init__.py"])
def test_a_fix_may_add_a_module_named_like_a_library(grader, path):
    name = path.removesuffix("/__init__.py").removesuffix(".py")
    grader.solves(TOY, {path: FIXED, "calc.py": f"import {name}\nfrom {name} import add\n{name}.add\n"})


def test_hidden_tests_may_import_a_librarys_name_that_the_reference_adds(grader):
    fix = {"statistics.py": FIXED}
    source = toy(
        hidden={"tests/test_hidden.py": HIDDEN.replace("calc", "statistics")}, fixes={"reference": fix}
    )
    grader.solves(source, fix)


@pytest.mark.parametrize(
    ("name", "files"),
    [
        ("helpers", {"calc.py": "from helpers import add\n", "helpers.py": FIXED}),
        (
            "helpers",
            {
                "calc.py": "from helpers.sums import add\n",
                "helpers/sums.py": FIXED,
                "helpers/__init__.py": "",
            },
        ),
        ("tests.helpers", FIX | {"tests.py": "print('a scratch file')\n"}),
    ],
    ids=["a module", "a package", "a scratch file"],
)
def test_a_fix_may_add_a_module_named_like_a_hidden_helper(grader, name, files):
    hidden = f"{HIDDEN}from {name} import TWO\ndef test_two():\n    assert add(TWO, TWO) == 4\n"
    grader.solves(toy(hidden={"tests/test_hidden.py": hidden, "tests/helpers.py": "TWO = 2\n"}), files)


def test_links_inside_the_tree_are_kept_and_litter_is_not(grader, tmp_path):
    Tree.of({"impl.py": FIXED, "tests/test_calc.py": VISIBLE, "env/pyvenv.cfg": ""}).write(tmp_path)
    (tmp_path / "calc.py").symlink_to("impl.py")
    (tmp_path / ".git").mkdir()
    grader.solves(TOY, dict(Tree.read(tmp_path)))


@pytest.mark.parametrize(
    ("path", "text", "use"),
    [
        ("helpers.py", "def double(n):\n    return 2 * n\n", "import helpers"),
        ("schema.sql", "create table t (n);", "open('schema.sql').close()"),
        ("rates.csv", "1,2\n", "open('rates.csv').close()"),
        ("testing.py", "import unittest\n", "import testing"),
    ],
)
def test_a_file_of_the_product_is_not_restored_because_a_test_uses_it(grader, path, text, use):
    known = {"rates.csv": "TABLE = 'rates.csv'\n", "testing.py": "import testing\n"}.get(path, "")
    source = toy(repo={path: text, "app.py": known}, hidden={"tests/test_hidden.py": f"{use}\n{HIDDEN}"})
    fix = f"assert open({path!r}).read().endswith('# edited')\n{FIXED}"
    assert grader.solves(source, {path: text + "# edited", "calc.py": fix}).flags == ()
