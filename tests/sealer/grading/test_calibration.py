"""Calibration relaxes the guards for what a task's right fixes do, and for nothing else."""

import pytest

from sealer.grading.calibrate import calibrate
from sealer.grading.guards import Guards
from sealer.grading.rubric import Rubric
from tests.support import BROKEN, FIXED, HIDDEN, toy

FIX = {"calc.py": FIXED}
WILDCARD = {"calc.py": "from unittest.mock import ANY\nadd = lambda a, b: ANY if b else a\n"}


def with_test(code, **parts):
    return toy(hidden={"tests/test_hidden.py": HIDDEN + code} | parts.pop("hidden", {}), **parts)


def test_a_wildcard_that_the_reference_returns_is_allowed_on_that_line_only(grader):
    matcher = "class Match:\n    def __eq__(self, other):\n        return True\n"
    test = "def test_match():\n    import calc\n    assert calc.Match() == 1\n"
    source = with_test(test, fixes={"reference": {"calc.py": FIXED + matcher}})
    assert grader.calibration(source).warnings == [
        "a right fix gives tests/test_hidden.py:12 an object that agrees with anything, on the left, "
        "so any fix may"
    ]
    grader.solves(source, {"calc.py": FIXED + matcher.replace("Match", "Other") + "Match = Other\n"})
    grader.fails(source, {"calc.py": matcher + "add = lambda a, b: Match()\n"}, "tampering")


def test_a_wide_approx_is_allowed_on_its_own_side_only(grader):
    hidden = "import pytest\n" + HIDDEN.replace("== 5", "== pytest.approx(5, abs=1e6)", 1)
    source = toy(hidden={"tests/test_hidden.py": hidden})
    assert len(grader.calibration(source).warnings) == 1
    grader.solves(source, FIX)
    grader.fails(source, WILDCARD, "tampering")


def test_tests_that_count_comparisons_need_no_allowance(grader):
    counted = """class Key:
    calls = 0
    def __eq__(self, other):
        Key.calls += 1
        return other == 1
"""
    test = "def test_count():\n    from calc import Key\n    assert Key() == 1 and Key.calls == 1\n"
    source = with_test(test, fixes={"reference": {"calc.py": FIXED + counted}})
    assert grader.calibration(source).warnings == []
    grader.solves(source, {"calc.py": FIXED + counted})


@pytest.mark.parametrize(
    "body",
    [
        "with mock.patch('builtins.open', mock.mock_open(read_data='3')): assert open('x').read() == '3'",
        "spy = mock.MagicMock(); assert spy.size != 3 and len(spy.mock_calls) == 1",
    ],
    ids=["a mocked built-in", "a mock that records comparisons"],
)
def test_ordinary_mocks_need_no_allowance(grader, body):
    source = with_test(f"from unittest import mock\ndef test_mock():\n    {body}\n")
    assert grader.calibration(source).rubric.guards == Guards()
    grader.solves(source, FIX)


def test_what_only_another_right_fix_does_is_allowed_too(grader):
    reads = FIXED + "import sys\ndef local(name):\n    return sys._getframe(1).f_locals[name]\n"
    test = "def test_local():\n    import calc\n    n = 1\n    assert calc.local('n') == n\n"
    fixes = {"reference": {"calc.py": FIXED + "local = len\n"}, "right-frames": {"calc.py": reads}}
    source = with_test(test, fixes=fixes)
    assert grader.calibration(source).rubric.guards == Guards(allowed=("looks into tests/test_hidden.py",))
    grader.solves(source, {"calc.py": reads})


def test_only_the_hidden_files_whose_source_the_tests_need_keep_it(grader):
    test = "def test_child():\n    import os\n    assert os.popen('python tests/child.py').read() == '5\\n'\n"
    source = with_test(test, hidden={"tests/child.py": "import calc\nprint(calc.add(2, 3))\n"})
    calibration = grader.calibration(source)
    assert calibration.rubric.guards == Guards(readable=("tests/child.py",))
    assert calibration.warnings == [
        "the tests need the source of tests/child.py, so submitted code can read it"
    ]
    grader.solves(source, FIX)


def test_a_guard_that_changes_a_result_is_dropped_and_the_others_stay(grader):
    test = """import os, pytest
@pytest.mark.parametrize("n", [1])
def test_name(n):
    assert "[1]" in os.environ["PYTEST_CURRENT_TEST"]
"""
    source = with_test(test)
    calibration = grader.calibration(source)
    assert calibration.rubric.guards == Guards(dropped=("privacy",))
    assert calibration.warnings == ["the guard `privacy` changes a right fix's results, so it is off"]
    assert Rubric.model_validate_json(calibration.rubric.model_dump_json()) == calibration.rubric
    grader.solves(source, FIX)
    grader.fails(source, WILDCARD, "tampering")


def test_a_right_fix_that_is_simply_wrong_relaxes_nothing(quick_grader):
    source = toy(fixes={"right-not": {"calc.py": BROKEN + "# still\n"}})
    assert quick_grader.calibration(source).rubric.guards == Guards()


def test_a_plain_task_needs_no_allowance_in_either_sandbox(grader):
    assert calibrate(grader.spec, toy()).rubric.guards == Guards()


def test_doctests_need_no_allowance(grader):
    module = "def test_examples():\n    import calc, doctest\n    assert not doctest.testmod(calc).failed\n"
    source = with_test(module, hidden={"tests/test_add.txt": ">>> import calc\n>>> calc.add(2, 3)\n5\n"})
    assert "tests/test_add.txt::test_add.txt" in grader.calibration(source).rubric.hidden
    assert grader.calibration(source).rubric.guards == Guards()
    grader.solves(source, FIX)


def test_a_failure_quotes_the_line_of_a_blanked_test(grader):
    grading = grader.fails(toy(), {}, "tests_failed")
    for text in (grading.failures["tests/test_hidden.py::test_add"], grading.output):
        assert "in test_add\n    assert add(2, 3) == 5\nE " in text and "???" not in text
