"""See that pytest, unittest, doctest, the built-ins, and the tests' helpers and data are what they were."""

import builtins
import re
import sys
from collections.abc import Mapping
from hashlib import sha256
from io import FileIO
from operator import is_
from types import ModuleType
from typing import Any, NamedTuple
from unittest import TestCase

import pytest

from . import origins
from .channel import BUILTINS, prove

__builtins__ = BUILTINS

_WATCHED = ("pytest", "_pytest", "pluggy", "unittest", "doctest", __name__.partition(".")[0])
_OFTEN_REPLACED = re.compile(r"print|open|input|__import__|__build_class__|breakpoint|help|exit|quit|_")
_ABSENT = object()


class _Namespace(NamedTuple):
    name: str
    owner: Any
    live: Mapping[str, Any]
    saved: dict[str, Any]


_all: list[_Namespace] = []
_judges: list[_Namespace] = []
"""The few that decide an assertion, and are cheap enough to check after every test."""
_order: dict[str, Any] = {}


def snapshot() -> None:
    """Taken once, in the process that every run is forked from."""
    owners: dict[str, Any] = {"builtins": builtins}
    for name, module in sys.modules.items():
        if name.partition(".")[0] in _WATCHED:
            if not name.startswith(_WATCHED[-1]):  # the grader's own globals change, and are out of reach
                owners[name] = module
            classes = [v for v in vars(module).values() if isinstance(v, type) and v.__module__ == name]
            owners |= {f"{name}.{kind.__name__}": kind for kind in classes}
    _all.extend(_Namespace(name, owner, vars(owner), dict(vars(owner))) for name, owner in owners.items())
    _judges.extend(space for owner in (TestCase, builtins, pytest) for space in _all if space.owner is owner)


def arm(order: dict[str, Any]) -> None:
    _order.update(order)


def check_test_case() -> None:
    _compare(_judges[:1])


def check_judges() -> None:
    _compare(_judges)
    for module, names in _order.get("uses", {}).items():
        namespace = getattr(sys.modules.get(module), "__dict__", {})
        for name in names:
            value = namespace.get(name)
            # A class may be a named tuple or a dataclass, whose code has no file.
            if callable(value) and not isinstance(value, type) and origins.of_value(value) == "submission":
                prove(f"replaces {module}.{name}")


def check_all(config: pytest.Config, helpers: list[ModuleType]) -> None:
    if not _order:
        return
    _compare(_all)
    check_judges()
    for name, caller in vars(config.hook).items():
        for hook in caller.get_hookimpls():
            if origins.of_value(hook.function) in ("submission", None):
                prove(f"hooks into {name}")
    for name in _order["helpers"]:
        if name in sys.modules and not any(sys.modules[name] is module for module in helpers):
            prove(f"stands in for the tests' module {name}")


def check_data() -> None:
    for path, digest in _order.get("data", {}).items():
        try:
            with FileIO(origins.REPO + path) as file:
                same = sha256(file.readall()).hexdigest() == digest
        except OSError:
            same = False
        if not same:
            prove(f"changes {path}")


def _compare(spaces: list[_Namespace]) -> None:
    for space in spaces if _order else ():
        _, _, live, saved = space
        if len(live) != len(saved) or not all(map(is_, live.values(), saved.values())):
            for name in {*live, *saved}:
                old, new = saved.get(name, _ABSENT), live.get(name, _ABSENT)
                if old is not new and _matters(space, name, old, new):
                    prove(f"replaces {space.name}.{name}")


def _matters(space: _Namespace, name: str, old: object, new: object) -> bool:
    code = origins.code_of(new)
    origin = code and origins.of_code(code)
    if origin == "tests" or (space.owner is builtins and _OFTEN_REPLACED.fullmatch(name)):
        return False
    if code and origin != "submission" and space.name.startswith("_pytest."):
        return "/site-packages/" not in code.co_filename  # pytest patches itself, and so do its plugins
    if old is not _ABSENT:
        return _acts(old) or _acts(new) or name.endswith("_TOLERANCE")
    if not isinstance(space.owner, type):
        return name in BUILTINS and space.owner is not builtins
    overrides = name.startswith("__") or any(name in vars(base) for base in space.owner.__mro__[1:])
    return _acts(new) and (overrides or hasattr(type(new), "__set__"))


def _acts(value: object) -> bool:
    """As against plain state, which pytest keeps in its modules too."""
    return callable(value) or hasattr(type(value), "__get__") or type(value) is ModuleType
