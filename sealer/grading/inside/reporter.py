"""The pytest plugin that reports what was collected, and every phase of every test."""

import os
from collections.abc import Callable
from typing import Any

import pytest

_MESSAGE_CHARACTERS = 2000


class Reporter:
    def __init__(self, send: Callable[..., None], ignore: list[str]) -> None:
        self.send = send
        self.ignored = tuple(id + separator for id in ignore for separator in ("::", "[", "/"))

    def pytest_configure(self, config: pytest.Config) -> None:
        config.addinivalue_line("markers", "constraint: guards something that must not change")
        path = config.inipath
        self.send(kind="config", path=path.name if path and str(path) != os.devnull else "")

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, config: pytest.Config, items: list[pytest.Item]) -> None:
        items[:] = [item for item in items if not (item.nodeid + "::").startswith(self.ignored)]
        for item in items:
            path = os.path.relpath(item.path, config.rootpath)
            # A doctest in a module is the submission's to change, so it proves nothing.
            if isinstance(item, pytest.Function) or not path.endswith(".py"):
                constraint = item.get_closest_marker("constraint") is not None
                self.send(kind="item", id=item.nodeid, path=path, constraint=constraint)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed and not (report.nodeid + "::").startswith(self.ignored):
            self.send(kind="error", id=report.nodeid, message=_message(report))

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        outcome = "skipped" if hasattr(report, "wasxfail") and report.skipped else report.outcome
        phase = "subtest" if isinstance(report, pytest.SubtestReport) else report.when
        self.send(kind="phase", id=report.nodeid, phase=phase, outcome=outcome, message=_message(report))


def _message(report: Any) -> str:
    return "" if report.passed else str(report.longreprtext)[-_MESSAGE_CHARACTERS:]
