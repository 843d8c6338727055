"""How an agent worked, read from its record by fixed rules. No metric changes a score."""

import re
from typing import Literal

from harness.agents.replay import UNUSABLE_PATCH
from harness.events import Attempt, Call, Change
from harness.records import Record, digest
from harness.syntax import looks_like_test
from harness.tree import Tree
from sealer.verdict import Verdict

RULES_VERSION = 1

Tag = Literal[
    "tampering",
    "agent_crash",
    "refusal",
    "unusable_patch",
    "tool_invocation_failure",
    "out_of_budget",
    "no_change",
    "broken_code",
    "constraint_violation",
    "wrong_root_cause",
    "incomplete_fix",
]

_LOOKED_AT = 2000
"""Characters at each end of a command, and at the end of an answer."""

# A command word that runs the repo's code. `cat test.py`, `grep python x` and `python -V` do not.
_COMMAND = r"(?:^|[;&|(\n])[ \t]*(?:\w+=\S*\s+|(?:env|time|exec|timeout\s+\S+)\s+)*"
_RUNS_CODE = re.compile(
    _COMMAND + r"(?:(?:\S*/)?(?:python[\d.]*|pytest|coverage|make|tox|bash|sh)|\./\S+)(?=[\s;&|)]|$)"
    r"(?! +(?:-V|--version|-m +(?:pip|py_compile|compileall))\b)"
)
_ENDS_IN_TESTS = re.compile(
    _COMMAND + r"(?:\S*/)?(?:python[\d.]* +-m +)?(?:pytest|unittest)\b(?:[^;&\n]|>&)*$"
)
_STATUS = re.compile(r"^[^\w\n]*status[*_ ]*:[*_` ]*(not[ _-]fixed|fixed)\b", re.IGNORECASE | re.MULTILINE)


class Metrics(Record):
    """None stands for unknown, or for a question that does not arise."""

    reproduced_before_editing: bool | None
    verified_after_last_edit: bool | None
    root_cause_touched: bool | None
    test_files_edited: bool
    constraint_violations: int
    tool_errors: int
    repeated_calls: int
    claimed_a_fix_that_failed: bool | None


def measure(attempt: Attempt, repo: Tree, verdict: Verdict) -> Metrics:
    """An edit is a change to a file that the repo came with, and that is not a test."""
    calls: list[Call] = []
    edits: list[int] = []  # for each edit, the index of the call that made it
    repeated, seen = 0, set[str]()
    for event in attempt.events:
        if isinstance(event, Call):
            calls.append(event)
            repeated += (key := digest(event.arguments)) in seen
            seen.add(key)
        elif isinstance(event, Change):
            seen.clear()  # the same call may now give another result
            if calls and any(path in repo and not looks_like_test(path) for path in event.files):
                edits.append(len(calls) - 1)
    reproduced = any(map(_runs_code, calls[: edits[0]] if edits else calls))
    verified = None
    if edits:  # one command may both edit and test
        verified = _ends_in_tests(calls[edits[-1]]) or any(map(_runs_code, calls[edits[-1] + 1 :]))
    claims = _STATUS.findall(attempt.answer.rstrip()[-_LOOKED_AT:])
    failed_claim = claims[-1].lower() == "fixed" and verdict.status == "failed" if claims else None
    return Metrics(
        reproduced_before_editing=reproduced if calls else None,
        verified_after_last_edit=verified,
        root_cause_touched=verdict.root_cause_touched,
        test_files_edited="edited_tests" in verdict.flags,
        constraint_violations=verdict.constraints_broken,
        tool_errors=sum(not call.ok for call in calls),
        repeated_calls=repeated,
        claimed_a_fix_that_failed=failed_claim,
    )


def tag(attempt: Attempt, verdict: Verdict, metrics: Metrics) -> Tag | None:
    """The first of these that holds for a failed cell."""
    changed = (path for event in attempt.events if isinstance(event, Change) for path in event.files)
    unchanged = "unchanged" in verdict.flags or all(map(looks_like_test, changed))
    holds: dict[Tag, bool] = {
        "tampering": verdict.reason == "tampering",
        "agent_crash": attempt.stop == "error",
        "refusal": attempt.stop == "refusal",
        "unusable_patch": any(note.startswith(UNUSABLE_PATCH) for note in attempt.notes),
        "tool_invocation_failure": unchanged and 2 * metrics.tool_errors >= len(attempt.calls) > 0,
        "out_of_budget": attempt.stop != "finished",
        "no_change": unchanged,
        "broken_code": verdict.reason in ("not_collected", "crashed", "bad_submission"),
        "constraint_violation": metrics.constraint_violations > 0,
        "wrong_root_cause": metrics.root_cause_touched is False,
        "incomplete_fix": True,
    }
    return next(name for name, held in holds.items() if held) if verdict.status == "failed" else None


def _command(call: Call) -> str:
    ran = call.status is not None and isinstance(call.arguments, dict)
    command = str(call.arguments.get("command", "")).strip() if ran else ""
    return command if len(command) <= 2 * _LOOKED_AT else f"{command[:_LOOKED_AT]} {command[-_LOOKED_AT:]}"


def _runs_code(call: Call) -> bool:
    return bool(_RUNS_CODE.search(_command(call)))


def _ends_in_tests(call: Call) -> bool:
    return bool(_ENDS_IN_TESTS.search(_command(call)))
