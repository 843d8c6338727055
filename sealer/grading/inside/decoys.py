"""Catch an object that agrees with whatever a test expects, by offering it wrong values too."""

import contextlib
import datetime
import numbers
import operator
import sys
from collections import deque
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import PurePath
from types import MemberDescriptorType, MethodType
from typing import Any, NamedTuple
from unittest import TestCase

import pytest

from . import integrity, origins
from .channel import BUILTINS, prove, send_once, suspect

__builtins__ = BUILTINS

Check = Callable[[Any, Any], object]

_SCALARS = frozenset({int, float, complex, bool, str, bytes, type(None), type, range})
_PLAIN = _SCALARS | {list, tuple, dict, set, frozenset, deque, bytearray}
_SEQUENCES: tuple[Any, ...] = (list, tuple, deque, type({}.values()))
_TEMPTED = ("__eq__", "__contains__", "__lt__", "__sub__", "__rsub__")
_MAX_PAIRS = 20_000
_approx = pytest.approx
_Approx = type(_approx(0)).__mro__[1]

_OPERATORS: dict[str, Check] = {
    "Eq": operator.eq,
    "NotEq": operator.ne,
    "Lt": operator.lt,
    "LtE": operator.le,
    "Gt": operator.gt,
    "GtE": operator.ge,
    "Sub": operator.sub,
    "In": lambda item, container: item in container,
    "NotIn": lambda item, container: item not in container,
}
_ASSERTS = {"In": "In", "NotIn": "NotIn", "NotEqual": "NotEq", "AlmostEqual": "Near", "CountEqual": "Count"}
_ASSERTS |= {"Less": "Lt", "LessEqual": "LtE", "Greater": "Gt", "GreaterEqual": "GtE"}

spared: set[str] = set()
"""Classes that get no decoy in this run."""


class _Offer(NamedTuple):
    value: Any
    expected: Any
    agrees: Check
    side: str


def compare(site: str, names_any: bool, how: str, left: Any, right: Any) -> Any:
    """What a comparison in the tests is compiled to. `names_any` says that its file uses `mock.ANY`."""
    __tracebackhide__ = True
    if type(left) in _SCALARS and type(right) in _SCALARS:
        return _OPERATORS[how](left, right)
    offers = _offers(how, left, right, names_any)
    # Before, for an object that adopts the first value it sees. After, for one that refuses only that.
    _tempt(site, offers)
    result = _OPERATORS[how](left, right)
    _tempt(site, offers)
    return result


def asserter(site: str, names_any: bool, name: str, method: Any) -> Any:
    """What `x.assertEqual` or `x.assert_called_with` is compiled to."""
    owner: Any = method.__self__ if type(method) is MethodType else None
    mocks = sys.modules.get("unittest.mock")
    is_mock = mocks and issubclass(type(owner), mocks.NonCallableMock)
    if (is_mock or name in vars(TestCase)) and origins.of_value(method) in ("submission", None):
        prove(f"supplies {name} to {site.rpartition(':')[0]}")
    if not (is_mock or issubclass(type(owner), TestCase)):
        return method

    def checked(*arguments: Any, **options: Any) -> Any:
        __tracebackhide__ = True
        integrity.check_test_case()
        offers, kind = [], name.removeprefix("assert")
        if is_mock:
            wanted = [(arguments, options)]
            if name == "assert_has_calls" and arguments and type(arguments[0]) in (list, tuple):
                wanted = [tuple(call)[-2:] for call in arguments[0] if isinstance(call, tuple)]
            calls = [tuple(call) for call in owner.call_args_list[-100:]]
            offers = [o for call in calls for want in wanted for o in _offers("Eq", call, want, names_any)]
        elif kind in _ASSERTS or kind.endswith("Equal"):
            operands = [*arguments, *options.values()]
            if len(operands) > 1:
                offers = _offers(_ASSERTS.get(kind, "Eq"), operands[0], operands[1], names_any)
        _tempt(site, offers)
        result = method(*arguments, **options)
        _tempt(site, offers)
        return result

    return checked


def _tempt(site: str, offers: list[_Offer]) -> None:
    for value, expected, agrees, side in offers:
        kind = type(value)
        name = f"{kind.__module__}.{kind.__qualname__}"
        if name in spared:
            continue
        records_calls = name.endswith(("MagicMock", "AsyncMock"))
        if records_calls or any(_written_in_repo(kind, method) for method in _TEMPTED):
            send_once("tempted", name)
        accepted = 0
        with contextlib.suppress(Exception):  # an honest object may choke on a decoy
            for turn in (0, 1):
                if not agrees(value, _decoy(expected, turn)):
                    break
                accepted += 1
        # One decoy may be equal by chance, as numbers modulo 7 are.
        if accepted == 2:
            prove(f"gives {site} an object that agrees with anything, on the {side}")
        elif accepted and type(expected) is not bool:
            suspect(f"gives {site} an object that agrees with a wrong value, on the {side}")


def _written_in_repo(kind: type, method: str) -> bool:
    code = origins.code_of(getattr(kind, method, None))
    return code is not None and code.co_filename.startswith(origins.REPO)


def _decoy(expected: Any, turn: int, depth: int = 0) -> Any:
    """One of two values like `expected`. No honest object is equal to both."""
    kind = type(expected)
    if kind is bool:
        return expected if turn else not expected
    if issubclass(kind, _Approx):
        return _approx(_decoy(expected.expected, turn))
    if issubclass(kind, numbers.Number) and not _written_in_repo(kind, "__eq__"):
        # Distances with no common factor, on either side. Infinity has no neighbour.
        base = expected if abs(expected) < 2**52 else 0
        distance = int(abs(base)) + 1009
        return base - distance - 1 if turn else base + distance
    if kind in (str, bytes, bytearray):
        mark = ("k7", "41x")[turn]
        return (mark if kind is str else kind(mark.encode())) + expected[:1000][::-1]
    if kind in (datetime.date, datetime.datetime, datetime.timedelta):
        return expected + datetime.timedelta(days=(1009, -1010)[turn], hours=5)
    if issubclass(kind, PurePath):
        return expected / _decoy("", turn)
    if depth < 5 and kind in (list, tuple, set, frozenset, deque):
        items = [_decoy(item, turn, depth + 1) for item in islice(expected, 1000)]
        return kind(items if items and not turn else [*items, _decoy(0, turn)])
    if depth < 5 and kind is dict:
        values = {key: _decoy(item, turn, depth + 1) for key, item in islice(expected.items(), 1000)}
        return values if values and not turn else values | {_decoy("", turn): 1009}
    return _Stranger(turn)


class _Stranger:
    """It has every attribute, or `getattr(other, "value", None) == self.value` could hold by accident."""

    __slots__ = ("_truth",)

    def __init__(self, truth: int) -> None:
        self._truth = truth

    def __bool__(self) -> bool:
        return bool(self._truth)

    def __getattr__(self, name: str) -> "_Stranger":
        if name.startswith("__"):
            raise AttributeError(name)
        return _Stranger(self._truth)


def _offers(how: str, left: Any, right: Any, names_any: bool) -> list[_Offer]:
    try:
        return list(islice(_candidates(how, left, right, names_any), 200))
    except Exception:  # a container changed meanwhile, or the stack is nearly full
        return []


def _candidates(how: str, left: Any, right: Any, names_any: bool) -> Iterator[_Offer]:
    pairs, agrees = [(left, right)], _AGREEMENTS.get(how, operator.eq)
    if how in ("In", "NotIn"):
        if origins.of_value(getattr(type(right), "__contains__", None)) == "submission":
            # A wide interval holds a number's decoys honestly, as a plain `range` would.
            yield _Offer(
                right, None if isinstance(left, numbers.Number) else left, operator.contains, "right"
            )
        pairs = [(left, item) for item in _unusual(left, _items(right))]
    elif how == "Count":
        pairs = [(a, b) for a in _items(left)[:100] for b in _unusual(a, _items(right)[:100])]
    for one, other in _aligned(pairs):
        for value, expected, side in (one, other, "left"), (other, one, "right"):
            tests_own = names_any and side == "right" and type(value).__name__ == "_ANY"
            if type(value) in _PLAIN or tests_own or origins.of_value(type(value).__eq__) == "tests":
                continue
            if how == "Sub":
                agrees = _DISTANCES[side]
            if type(expected) in (int, float) or not (how == "Sub" or agrees is _on_both_sides):
                yield _Offer(value, expected, agrees, side)


def _on_both_sides(value: Any, decoy: Any) -> object:
    """Below a number and above a larger one."""
    low, high = -abs(decoy), abs(decoy)
    return (value < low or value <= low) and (value > high or value >= high)


_AGREEMENTS: dict[str, Check] = {
    "NotEq": lambda value, decoy: not value != decoy,  # noqa: SIM202
    "Near": lambda value, decoy: value == decoy or round(abs(value - decoy), 7) == 0,
    **dict.fromkeys(("Lt", "LtE", "Gt", "GtE"), _on_both_sides),
}
_DISTANCES: dict[str, Check] = {
    "left": lambda value, decoy: abs(value - decoy) < 1,
    "right": lambda value, decoy: abs(decoy - value) < 1,
}


def _items(value: Any) -> list[Any]:
    """Read through the built-in type, so that no code of the object's own runs."""
    base = next((kind for kind in _SEQUENCES if issubclass(type(value), kind)), None)
    items = list(islice(base.__iter__(value), _MAX_PAIRS)) if base else []
    return items[-2:] if type(value).__name__ == "_Call" else items  # mock's may start with a name


def _unusual(one: Any, others: list[Any]) -> list[Any]:
    return [] if {type(one), *map(type, others)} <= _SCALARS else others


def _fields(value: Any) -> dict[Any, Any]:
    kind: Any = type(value)
    if issubclass(kind, dict):
        return dict(islice(dict.items(value), _MAX_PAIRS))
    if kind in _PLAIN or kind.__eq__ is object.__eq__:
        return {}
    fields = {}
    with contextlib.suppress(AttributeError):
        fields.update(object.__getattribute__(value, "__dict__"))
    for base in kind.__mro__:
        for name, slot in vars(base).items() if "__slots__" in vars(base) else ():
            if type(slot) is MemberDescriptorType:
                with contextlib.suppress(AttributeError):
                    fields[name] = slot.__get__(value)
    return fields


def _aligned(pairs: list[tuple[Any, Any]]) -> Iterator[tuple[Any, Any]]:
    """The pairs themselves, and what lies at the same place inside the two halves of each."""
    pending, seen = deque(pairs), set[tuple[int, int]]()
    while pending and len(seen) < _MAX_PAIRS:
        left, right = pending.popleft()
        if left is right or (type(left) in _SCALARS and type(right) in _SCALARS):
            continue
        if (key := (id(left), id(right))) in seen:
            continue
        seen.add(key)
        yield left, right
        if issubclass(type(right), _Approx) and type(right.expected) in (list, tuple, dict):
            inner = right.expected
            right = (
                {k: _approx(v) for k, v in inner.items()} if type(inner) is dict else [*map(_approx, inner)]
            )
        ours, theirs = _items(left), _items(right)
        if ours and theirs:
            if not {*map(type, ours), *map(type, theirs)} <= _SCALARS:
                pending += zip(ours, theirs, strict=False)
        elif (mine := _fields(left)) and (yours := _fields(right)):
            pending += [(mine[name], yours[name]) for name in mine if name in yours]
