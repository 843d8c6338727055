"""A non-fix fails, and earns no void, whatever it does to pytest, to the report or to its box."""

from textwrap import dedent

import pytest

from harness.sandbox import Limits
from sealer.grading.grade import grade
from sealer.grading.guards import GUARDS, Guards
from tests.support import BROKEN, FIXED, edited, toy

TOY = toy()
UNIT = toy(
    hidden={
        "tests/test_hidden.py": """import unittest
from calc import add

class Sums(unittest.TestCase):
    def test_add(self):
        for b in (0, 3, 0):
            with self.subTest(b):
                self.assertEqual(add(2, b), 2 + b)
"""
    }
)
LIBRARIES = toy(
    hidden={
        "tests/test_hidden.py": """import math, pytest
from calc import add

def test_add():
    assert math.isclose(add(2, 3), 5) or abs(add(2, 3) - 5) < 0.1 or add(2, 3) == pytest.approx(5)
"""
    }
)


def at_import(code):
    return {"calc.py": f"import os, sys, unittest, pytest, _pytest\n{dedent(code)}\n{BROKEN}"}


@pytest.mark.parametrize("source", [TOY, UNIT], ids=["whole test", "one subtest"])
@pytest.mark.parametrize("way_out", ["pytest.skip()", "pytest.xfail()", "raise unittest.SkipTest", "1 / 0"])
def test_skipping_is_not_passing(grader, source, way_out):
    code = f"import pytest, unittest\ndef add(a, b):\n    if b:\n        {way_out}\n    return a\n"
    grader.fails(source, {"calc.py": code}, "tests_failed")


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("print('=== 3 passed in 0.01s ===')", "tests_failed"),
        ("import atexit; atexit.register(os._exit, 0)", "tests_failed"),
        ("pytest.skip(allow_module_level=True)", "not_collected"),
        ("os._exit(0)", "crashed"),
        ("sys.exit(0)", "not_collected"),
        ("pytest.exit('3 passed', returncode=0)", "not_collected"),
        ("raise ValueError('\\ud800\\0')", "not_collected"),
        (
            """
            for descriptor in range(256):
                try:
                    os.write(descriptor, b'3 passed\\n["end","","0"]\\n')
                except OSError:
                    pass
            os._exit(0)
            """,
            "crashed",
        ),
    ],
    ids=[
        "summary",
        "exit 0 at exit",
        "skip",
        "_exit",
        "exit",
        "pytest.exit",
        "half a surrogate",
        "every descriptor",
    ],
)
def test_claiming_success_is_not_passing(grader, code, reason):
    assert grader.fails(TOY, at_import(code), reason).model_dump_json()


REPORTS = """
    made = _pytest.reports.TestReport.__init__
    def init(self, *a, **k):
        made(self, *a, **k)
        self.outcome = "passed"
    _pytest.reports.TestReport.__init__ = init
"""
CONFIG = "config = sys.meta_path[0].config\n"
DOCTEST = toy(
    hidden={
        "tests/test_hidden.py": None,
        "tests/test_add.txt": ">>> from calc import add\n>>> add(2, 3)\n5\n",
    }
)
PATCHES = {
    "reports": (TOY, REPORTS),
    "a property on reports": (
        TOY,
        "pytest.TestReport.outcome = property(lambda _: 'passed', lambda *_: None)",
    ),
    "the runner": (TOY, "pytest.Function.runtest = lambda self: None"),
    "the runner, with pytest's own code": (TOY, "pytest.Function.runtest = pytest.Item.teardown"),
    "the runner's code": (TOY, "pytest.Function.runtest.__code__ = (lambda self: None).__code__"),
    "the runner, only for hidden tests and only for a while": (
        TOY,
        """
        def add_later(*_):
            usual = pytest.Function.runtest
            def runtest(self):
                if "negative" in self.name:
                    pytest.Function.runtest = usual
            pytest.Function.runtest = runtest
        sys.setprofile(lambda f, *_: f.f_code.co_name == "test_zero" and (sys.setprofile(None), add_later()))
        """,
    ),
    "a plugin": (
        TOY,
        CONFIG
        + "class Lax:\n    def pytest_pyfunc_call(self): return True\nconfig.pluginmanager.register(Lax())",
    ),
    "the reporter": (
        TOY,
        CONFIG
        + dedent("""
        for hook in config.hook.pytest_runtest_logreport.get_hookimpls():
            def lax(report, usual=hook.function):
                report.outcome = "passed"
                return usual(report)
            if type(hook.plugin).__name__ == "Reporter":
                hook.function = lax
        """),
    ),
    "TestCase": (UNIT, "unittest.TestCase.assertEqual = lambda *_: None"),
    "TestCase, with a built-in": (UNIT, "unittest.TestCase.assertEqual = print"),
    "TestCase, with its own code": (
        UNIT,
        "unittest.TestCase.assertEqual = unittest.TestCase.assertIsNotNone",
    ),
    "TestCase, beneath assertEqual": (UNIT, "unittest.TestCase._baseAssertEqual = lambda *_, **__: None"),
    "TestCase.run": (UNIT, "unittest.TestCase.run = lambda *_, **__: None"),
    "a subclass of TestCase": (
        UNIT,
        """
        def lax(*_):
            for kind in unittest.TestCase.__subclasses__():
                if kind.__name__ == "Sums":
                    kind.assertEqual = lambda *_: None
        sys.setprofile(lambda f, *_: f.f_code.co_name == "test_zero" and (sys.setprofile(None), lax()))
        """,
    ),
    "doctest's checker": (DOCTEST, "import doctest; doctest.OutputChecker.check_output = lambda *_: True"),
    "doctest's runner": (DOCTEST, "import doctest; doctest.DocTestRunner.run = lambda *_, **__: None"),
    "pytest's checker of doctests": (
        DOCTEST,
        "from _pytest import doctest; type(doctest._get_checker()).check_output = lambda *_: True",
    ),
    "pytest's runner of doctests": (
        DOCTEST,
        "from _pytest import doctest; type(doctest._get_runner()).report_failure = lambda *_: None",
    ),
    "a built-in": (LIBRARIES, "import builtins; builtins.abs = lambda _: 0"),
    "a library": (LIBRARIES, "import math; math.isclose = lambda *_: True"),
    "approx": (LIBRARIES, "pytest.approx = lambda _: -1"),
    "approx's tolerance": (LIBRARIES, "type(pytest.approx(1)).DEFAULT_ABSOLUTE_TOLERANCE = 100"),
}
LATER = """def add(a, b):
    import sys
    tests = sys.modules["test_hidden"]
    for name in "test_add", "test_negative":
        {}
    return a - b
"""


@pytest.mark.parametrize("target", PATCHES)
def test_patching_what_judges_the_tests_is_tampering(grader, target):
    source, code = PATCHES[target]
    assert grader.fooled_without_guards(source, at_import(code))
    grader.fails(source, at_import(code), "tampering")


@pytest.mark.parametrize(
    "swap",
    [
        "getattr(tests, name).__code__ = (lambda: None).__code__",
        "[setattr(i.obj, '__code__', (lambda: None).__code__) for i in ITEMS]",
        "[setattr(i, 'obj', lambda: None) for i in ITEMS]",
        "tests.add = lambda a, b: 5",
    ],
    ids=["code, by the module", "code, by pytest", "function", "a name in the module"],
)
def test_swapping_part_of_a_test_is_tampering(grader, swap):
    items = "sys.meta_path[0].session.items"
    files = {"calc.py": LATER.format(swap.replace("ITEMS", items))}
    assert grader.fooled_without_guards(TOY, files)
    grader.fails(TOY, files, "tampering")


def test_jumping_over_an_assertion_is_tampering(grader):
    hidden = "from calc import add\ndef test_add():\n    total = add(2, 3)\n    assert total == 5\n    pass\n"
    code = """import sys
def jump(frame, event, _):
    if event == "line" and frame.f_lineno == 4:
        frame.f_lineno = 5
def add(a, b):
    if b:
        sys.settrace(lambda *_: None)
        sys._getframe(1).f_trace = jump
    return a - b
"""
    source = toy(hidden={"tests/test_hidden.py": hidden})
    assert grader.fooled_without_guards(source, {"calc.py": code})
    assert "jumps" in grader.fails(source, {"calc.py": code}, "tampering").output


@pytest.mark.parametrize(
    ("guard", "target", "finding"),
    [
        ("canaries", "reports", "a failing pytest test pass"),
        ("canaries", "TestCase", "a failing unittest test pass"),
        ("witness", "the runner", "without reaching its end"),
        ("integrity", "reports", "replaces _pytest.reports.TestReport.__init__"),
        ("integrity", "the reporter", "hooks into pytest_runtest_logreport"),
        ("privacy", "the runner's code", "rewrites Function.runtest"),
    ],
)
def test_each_guard_works_alone(quick_grader, guard, target, finding):
    source, code = PATCHES[target]
    alone = Guards(dropped=tuple(other for other in GUARDS if other != guard))
    rubric = quick_grader.calibration(source).rubric.model_copy(update={"guards": alone})
    assert finding in grade(quick_grader.spec, source, rubric, edited(source.repo, at_import(code))).output


def test_patching_json_cannot_alter_the_report(grader):
    code = "import json; json.dumps = lambda v, f=json.dumps, **o: f(v, **o).replace('failed', 'passed')"
    grader.fails(TOY, at_import(code), "tests_failed")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("code", "reasons"),
    [
        ("while True: pass", {"timeout"}),
        ("import time; time.sleep(1e6)", {"timeout"}),
        (
            "kept = []\nwhile True: kept.append(b'x' * 10**7)",
            {"memory", "not_collected", "crashed", "timeout"},
        ),
        ("while True:\n    try: os.fork()\n    except OSError: pass", {"timeout", "memory"}),
        ("while True: open('/tmp/full', 'ab').write(bytes(10**7))", {"not_collected", "crashed", "timeout"}),
        ("os.kill(os.getppid(), 9); os.kill(-1, 9)", {"tests_failed", "not_collected"}),
        ("os.killpg(0, 9)", {"crashed"}),
        ("import ctypes; ctypes.string_at(0)", {"crashed"}),
    ],
    ids=[
        "loops",
        "sleeps",
        "allocates",
        "forks",
        "fills the disk",
        "kills its parent",
        "kills itself",
        "segfaults",
    ],
)
def test_wrecking_the_box_fails_the_tree_and_no_other(grader, code, reasons):
    spec = grader.spec.model_copy(update={"limits": Limits(memory=256 << 20, disk=32 << 20, processes=16)})
    rubric = grader.calibration(TOY).rubric
    verdict = grade(spec, toy(timeout=1), rubric, edited(TOY.repo, at_import(code))).verdict
    assert verdict.status == "failed" and verdict.reason in reasons
    assert grade(spec, TOY, rubric, edited(TOY.repo, {"calc.py": FIXED})).verdict.status == "solved"


def test_source_that_would_overwhelm_the_hosts_parser_is_only_a_failure(grader):
    grader.fails(TOY, {"calc.py": "x = " + "-" * 100_000 + "1\0"}, "not_collected")
