"""The pytest plugin that reports what was collected and every phase of every test, and calls the guards."""

import os
from collections.abc import Generator
from typing import Any

import pytest

from . import canaries, integrity, loader
from .channel import BUILTINS, prove, send, send_once

__builtins__ = BUILTINS

_MESSAGE_CHARACTERS = 2000
_Subtest = pytest.SubtestReport


def plugin(ignore: list[str], witnessed: set[str], with_canaries: bool) -> object:
    """`witnessed` names the test functions that say when they reach their end."""
    ignored = tuple(id + separator for id in ignore for separator in ("::", "[", "/"))
    functions: dict[str, str] = {}

    class Reporter:
        """It has no attributes, since the submitted code can ask pytest for any plugin."""

        def pytest_configure(self, config: pytest.Config) -> None:
            config.addinivalue_line("markers", "constraint: guards something that must not change")
            path = config.inipath
            send("config", path.name if path and str(path) != os.devnull else "")

        @pytest.hookimpl(trylast=True)
        def pytest_collection_modifyitems(self, config: pytest.Config, items: list[pytest.Item]) -> None:
            items[:] = [item for item in items if not (item.nodeid + "::").startswith(ignored)]
            for item in items:
                path = os.path.relpath(item.path, config.rootpath)
                # A doctest in a module is the submission's to change, so it proves nothing.
                if isinstance(item, pytest.Function) or not path.endswith(".py"):
                    send(
                        "item",
                        item.nodeid,
                        path,
                        "constraint" if item.get_closest_marker("constraint") else "",
                    )
                    functions[item.nodeid] = getattr(item, "originalname", "")

        def pytest_deselected(self, items: list[pytest.Item]) -> None:
            for item in items:
                if not (item.nodeid + "::").startswith(ignored):
                    send_once("skipped", item.nodeid.partition("::")[0])

        def pytest_collectreport(self, report: pytest.CollectReport) -> None:
            if report.failed and not (report.nodeid + "::").startswith(ignored):
                send("error", report.nodeid, _message(report))
            elif report.skipped:
                send("skipped", report.nodeid)

        @pytest.hookimpl(wrapper=True, tryfirst=True)
        def pytest_runtestloop(self, session: pytest.Session) -> Generator[None, object, object]:
            integrity.check_all(session.config, loader.loaded)
            try:
                result = yield
                if with_canaries:
                    canaries.run(session)
                return result
            finally:
                integrity.check_all(session.config, loader.loaded)
                integrity.check_data()

        def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
            id, outcome = report.nodeid, report.outcome
            phase = "subtest" if isinstance(report, _Subtest) else report.when
            send("phase", id, phase, outcome, _message(report))
            name = functions.get(id)
            if (phase, outcome) == ("call", "passed") and name in witnessed and name not in loader.finished:
                prove(f"makes {id} pass without reaching its end")
            if phase == "teardown":
                loader.finished.clear()
                integrity.check_judges()

    return Reporter()


def _message(report: Any) -> str:
    return "" if report.passed else str(report.longreprtext)[-_MESSAGE_CHARACTERS:]
