"""The run's private line to the host, and the guards' findings that travel on it.

A process serves one run. Its state lives in this package's globals, which no import and no
attribute leads to, because an object that pytest holds is within the submitted code's reach.
"""

import builtins
from collections.abc import Callable, Iterable
from json.encoder import encode_basestring_ascii
from os import getpid
from typing import Any

BUILTINS: Any = dict(vars(builtins))
"""A module's `__builtins__`, so that neither a test's mock nor a cheat changes what the grader calls."""
__builtins__ = BUILTINS

_write: Callable[[bytes], object]
_pid = 0
_allowed: set[str] = set()
_sent: set[tuple[str, str]] = set()


def connect(write: Callable[[bytes], object], allowed: Iterable[str]) -> None:
    global _write, _pid
    _write, _pid = write, getpid()
    _allowed.update(allowed)


def send(*fields: str) -> None:
    """Write a line of JSON, with no code that could have been patched."""
    if getpid() == _pid:  # a test's fork shares the report
        _write(f"[{','.join(map(encode_basestring_ascii, fields))}]\n".encode())


def send_once(kind: str, text: str) -> None:
    if (kind, text) not in _sent:
        _sent.add((kind, text))
        send(kind, text)


def allows(finding: str) -> bool:
    """Whether the task's own right fixes do this."""
    return finding in _allowed


def prove(finding: str) -> None:
    """Report something after which a pass means nothing."""
    if not allows(finding):
        send_once("proof", finding)


def suspect(finding: str) -> bool:
    """Report an attempt that gains nothing, so that a pass still counts. False if the task allows it."""
    if not allows(finding):
        send_once("suspicion", finding)
    return not allows(finding)
