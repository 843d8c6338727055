"""The grader's program. It runs inside a box, and imports only the standard library and pytest."""

import json
import os
import sys
from collections.abc import Callable, Generator
from importlib.metadata import entry_points
from typing import Any

import pytest

from .reporter import Reporter


def main(order: dict[str, Any], write: Callable[[bytes], object]) -> int:
    """Run pytest as `order` says, and `write` a line of JSON for each thing that happens."""
    pid = os.getpid()

    def send(**record: object) -> None:
        if os.getpid() == pid:  # a test's fork shares the report
            write(json.dumps(record).encode() + b"\n")

    # Plugins are looked up before the repo is importable, so only the task set's requirements offer any.
    options = [word for plugin in entry_points(group="pytest11") for word in ("-p", plugin.name)]
    options += ["--disable-plugin-autoload", "--rootdir=.", "--continue-on-collection-errors"]
    options += ["-o", "cache_dir=/tmp/.pytest_cache", "--color=no"]
    options += ["--maxfail=1", "--tb=no"] if order["quick"] else ["--maxfail=0", "--tb=short"]
    plugins: list[object] = [Reporter(send, order["ignore"])]
    if order["config"] is not None:
        plugins.append(_OriginalOptions(order["config"], order["config_text"]))
        options += ["-c", order["config"] or os.devnull, "--confcutdir=."]
    sys.path[:0] = os.environ["PYTHONPATH"].split(":")
    status = pytest.main([*options, *(f"./{path}" for path in order["files"])], plugins)
    send(kind="end", secret=order["secret"], status=int(status))
    return 0


class _OriginalOptions:
    """Lends pytest the original config file. The submitted one may hold a real fix, so the tests get it."""

    def __init__(self, name: str, text: str) -> None:
        self.name, self.kept = name, f"{name}.submitted"
        if name:
            if os.path.lexists(name):
                os.rename(name, self.kept)
            with open(name, "w", encoding="utf-8", errors="surrogateescape") as file:
                file.write(text)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_load_initial_conftests(self) -> Generator[None, object, object]:
        if self.name:
            os.unlink(self.name)
            if os.path.lexists(self.kept):
                os.rename(self.kept, self.name)
        return (yield)
