"""The grader's program. It runs inside a box, and imports only the standard library and pytest."""

import os
import sys
from collections.abc import Callable, Generator
from importlib import import_module
from importlib.metadata import entry_points
from types import ModuleType
from typing import Any

import pytest
from _pytest import doctest, runner
from _pytest.config import default_plugins

_LOADED_BY_PYTEST = frozenset(sys.modules)

from . import channel, decoys, imports, integrity, loader, privacy, reporter  # noqa: E402

_plugins: list[str] = []


def main(order: dict[str, Any], write: Callable[[bytes], object]) -> int:
    """Run pytest as `order` says, and `write` a line of JSON for each thing that happens."""
    guards = order["guards"]
    channel.connect(write, guards.get("allowed", ()))
    options = [word for name in _plugins for word in ("-p", name)]
    options += ["--disable-plugin-autoload", "--rootdir=.", "--continue-on-collection-errors"]
    options += ["-o", "cache_dir=/tmp/.pytest_cache", "--color=no"]
    options += ["--maxfail=1", "--tb=no"] if order["quick"] else ["--maxfail=0", "--tb=short"]
    plugins = [reporter.plugin(order["ignore"], set(guards.get("witnessed", ())), "canaries" in guards)]
    if order["config"] is not None:
        plugins.append(_OriginalOptions(order["config"], order["config_text"]))
        options += ["-c", order["config"] or os.devnull, "--confcutdir=."]
    # pytest adds a test's folder to the path only after its own imports, which therefore stay.
    imports.evict({*order["modules"], *(set(order["deeper_modules"]) - _LOADED_BY_PYTEST)})
    imports.evict({__name__, "_guest"})
    sys.modules["__main__"] = ModuleType("__main__")
    sys.path[:0] = os.environ["PYTHONPATH"].split(":")
    if guards:
        _arm(guards)
    status = pytest.main([*options, *(f"./{path}" for path in order["files"])], plugins)
    channel.send("end", order["secret"], f"{status:d}")
    return 0


def _arm(guards: dict[str, Any]) -> None:
    loader.provide(guards["compiled"])
    imports.unshadow(guards["added"], guards["taken"], guards["compiled"])
    decoys.spared.update(guards["spared"])
    if "integrity" in guards:
        integrity.arm(guards["integrity"])
    if "privacy" in guards:
        privacy.arm(**guards["privacy"])


def _prepare() -> None:
    """What every run needs, done once in the process that they are forked from."""
    # Plugins are looked up before any repo is importable, so only the task set's requirements offer any.
    _plugins.extend(plugin.name for plugin in entry_points(group="pytest11"))
    for name in default_plugins:
        import_module(f"_pytest.{name}")
    # pytest defines these classes on first use, and the second anew in each run: too late to be watched.
    doctest._get_checker()
    kept = vars(doctest)["Runner"] = doctest._init_runner_class()
    doctest._init_runner_class = lambda: kept
    loader.install()
    runner._update_current_test_var = privacy.set_current_test
    integrity.snapshot()


class _OriginalOptions:
    """Lends pytest the original config file. The submitted one may hold a real fix, so the tests get it."""

    def __init__(self, name: str, text: str) -> None:
        self.name, self.kept = name, f"{name}.{os.urandom(8).hex()}"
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


if __name__ == "_program":  # its name in a box. A tool that imports it on the host must not be patched.
    _prepare()
