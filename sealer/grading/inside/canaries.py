"""Two tests that must fail, one for pytest and one for unittest. If either passes, no pass counts."""

import unittest
from pathlib import Path
from types import ModuleType
from typing import Any

import pytest
from _pytest import runner
from _pytest.fixtures import FuncFixtureInfo
from _pytest.unittest import TestCaseFunction, UnitTestCase

from .channel import prove


def test_total() -> None:
    assert sum([1, 2]) == 4


class TestValues(unittest.TestCase):
    def test_total(self) -> None:
        self.assertEqual(sum([1, 2]), 4)


def run(session: pytest.Session) -> None:
    """After the task's tests and apart from them, so that its marks, fixtures and options do not apply."""
    module = pytest.Module.from_parent(session, path=Path("/tmp/test_values.py"), nodeid="test_values.py")
    module._obj = ModuleType("test_values")
    vars(module._obj).update(test_total=test_total, TestValues=TestValues)
    case = UnitTestCase.from_parent(module, name="TestValues")
    for kind, parent, form in (pytest.Function, module, "pytest"), (TestCaseFunction, case, "unittest"):
        no_fixtures = FuncFixtureInfo((), (), [], {})
        item: Any = kind.from_parent(parent, name="test_total", fixtureinfo=no_fixtures)
        item.repr_failure = item._repr_failure_py = lambda *_, **__: ""  # rendering takes 20 ms each
        item.location = ("test_values.py", 0, "test_total")
        reports = runner.runtestprotocol(item, log=False)
        if all(report.outcome == "passed" for report in reports):
            prove(f"makes a failing {form} test pass")
