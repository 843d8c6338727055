"""Whose code is this: the tests', the test runner's, a library's, or the submission's?"""

import functools
import os
import sys
import unittest
from os.path import normpath
from sys import _getframe
from types import CodeType, FrameType, FunctionType, MethodType
from typing import Literal

import _pytest
import pluggy

from .channel import BUILTINS

__builtins__ = BUILTINS

Origin = Literal["tests", "runner", "library", "submission"]

REPO = "/repo/"
LIBRARY_PATH = [folder for folder in sys.path[1:] if os.path.isdir(folder)]
GRADER = os.path.dirname(os.path.dirname(__file__)) + "/"
PYTEST = _pytest.__path__[0] + "/"

_PLUGGY = pluggy.__path__[0] + "/"
_RUNNER = (GRADER, PYTEST, _PLUGGY, unittest.__path__[0] + "/")
_LIBRARY = ("<frozen ", *(folder + "/" for folder in LIBRARY_PATH))

_by_file: dict[str, Origin] = {}
_disguised: dict[int, CodeType] = {}


def of_file(name: str) -> Origin:
    """Code with no file, such as what `exec` makes, is taken for the submission's."""
    if name not in _by_file:
        path = normpath(name)
        if path.startswith(_RUNNER) and not path.endswith("/unittest/mock.py"):
            _by_file[name] = "runner"
        else:
            _by_file[name] = "library" if path.startswith(_LIBRARY) else "submission"
    return _by_file[name]


def of_code(code: CodeType) -> Origin:
    return "submission" if _disguised and id(code) in _disguised else of_file(code.co_filename)


def code_of(value: object) -> CodeType | None:
    """The Python code that runs when `value` is called or read, found without running any."""
    for _ in range(8):
        kind = type(value)
        if kind is FunctionType:
            return value.__code__  # type: ignore[attr-defined,no-any-return]
        if kind in (MethodType, classmethod, staticmethod):
            value = value.__func__  # type: ignore[attr-defined]
        elif kind is property:
            value = value.fget  # type: ignore[attr-defined]
        elif kind in (functools.partial, functools.partialmethod):
            value = value.func  # type: ignore[attr-defined]
        elif issubclass(kind, type):
            value = vars(value).get("__init__") or vars(value).get("__new__")
        else:
            value = next((vars(c)["__call__"] for c in kind.__mro__ if "__call__" in vars(c)), None)
            if type(value) is not FunctionType:
                break
    return None


def of_value(value: object) -> Origin | None:
    code = code_of(value)
    return of_code(code) if code else None


def add_tests(filename: str) -> None:
    _by_file[filename] = "tests"


def unmask(code: CodeType, nested: list[CodeType]) -> None:
    """The submission is about to run `code`, which may claim to come from anyone's file."""
    if code.co_filename != "<string>":
        _disguised.update({id(part): part for part in (code, *nested)})


def submission_asks() -> bool:
    """Whether the submission caused the current call, directly or through a library."""
    frame: FrameType | None = _getframe(2)
    code = None
    while frame:
        code = frame.f_code
        origin = of_code(code)
        if origin == "submission":
            return True
        if origin == "tests" or code.co_filename.startswith(_PLUGGY):
            return False
        frame = frame.f_back
    # The main thread starts in runpy. A thread with no code but a library's may be anyone's.
    return not (code and code.co_filename == "<frozen runpy>")


def relative(filename: str) -> str:
    return filename.removeprefix(REPO)
