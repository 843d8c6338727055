"""Read requirements such as `codec>=1.2,<3`."""

import re
from typing import NamedTuple

from .constraints import Bound, Constraint
from .versions import Version

_REQUIREMENT = re.compile(r"([A-Za-z][\w.-]*)(.*)")
_CLAUSE = re.compile(r"(==|!=|<=|>=|~=|<|>)(.+)")


class Requirement(NamedTuple):
    name: str
    constraint: Constraint

    def __str__(self):
        return f"{self.name}{self.constraint}"


def normalise(name):
    """Names ignore case, and treat `-`, `_` and `.` alike."""
    return re.sub(r"[-_.]+", "-", name).lower()


def parse(text):
    match = _REQUIREMENT.fullmatch(text.replace(" ", ""))
    if not match:
        raise ValueError(f"not a requirement: {text!r}")
    constraint = Constraint()
    for clause in filter(None, match[2].split(",")):
        constraint = constraint & _clause(clause)
    return Requirement(normalise(match[1]), constraint)


def _clause(text):
    match = _CLAUSE.fullmatch(text)
    if not match:
        raise ValueError(f"not a version clause: {text!r}")
    operator, version = match[1], Version.parse(match[2])
    if operator == "==":
        return Constraint(Bound(version, True), Bound(version, True))
    if operator == "!=":
        return Constraint(excluded={version})
    if operator == "~=":
        return Constraint(Bound(version, True), Bound(version.next_incompatible(), False))
    bound = Bound(version, operator.endswith("="))
    return Constraint(lower=bound) if operator.startswith(">") else Constraint(upper=bound)
