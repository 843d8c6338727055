"""Load the tests from code that the host compiled, and see that each test's body reaches its end."""

import builtins
import marshal
from _imp import _fix_co_filename  # type: ignore[attr-defined]
from binascii import a2b_base64
from collections.abc import Callable
from importlib.machinery import SourceFileLoader
from os.path import realpath
from types import ModuleType
from typing import Any

from _pytest.assertion.rewrite import AssertionRewritingHook

from . import decoys, origins, privacy
from .channel import BUILTINS

__builtins__ = BUILTINS

finished: set[str] = set()
"""The test functions that have returned since the current test began."""
loaded: list[ModuleType] = []

_compiled: dict[str, str] = {}


def install() -> None:
    """Until `provide` is called, both loaders work as before."""
    for loader in (SourceFileLoader, AssertionRewritingHook):
        loader.exec_module = _preferring_compiled(loader.exec_module)  # type: ignore[method-assign]


def provide(compiled: dict[str, str]) -> None:
    _compiled.update({origins.REPO + path: code for path, code in compiled.items()})


def _preferring_compiled(usual: Callable[[Any, ModuleType], None]) -> Any:
    def exec_module(self: Any, module: ModuleType) -> None:
        __tracebackhide__ = True
        filename = getattr(getattr(module, "__spec__", None), "origin", None) or ""
        ours = _compiled and origins.of_file(filename) in ("submission", "tests")
        if not (ours and (encoded := _compiled.get(filename) or _compiled.get(realpath(filename)))):
            return usual(self, module)
        code = marshal.loads(a2b_base64(encoded))
        _fix_co_filename(code, filename)
        origins.add_tests(filename)
        loaded.append(module)
        names = {"@compare": decoys.compare, "@asserter": decoys.asserter, "@witness": _witness}
        # Or `exec` would hand on the grader's copy, which a test's mock of `open` does not reach.
        return privacy.run_screened(code, module, names | {"__builtins__": builtins.__dict__})

    return exec_module


def _witness(name: str) -> object:
    """The `with` around a test's body. Its class is new each time, so there is none to patch."""

    def leave(_: object, error: object, *__: object) -> None:
        if error is None:
            finished.add(name)

    return type("Witness", (), {"__enter__": lambda _: None, "__exit__": leave})()
