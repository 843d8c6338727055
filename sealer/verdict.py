"""A verdict: counts, flags and a reason from fixed lists, so that it can carry nothing hidden."""

from typing import Literal

from harness.records import Record

Status = Literal["solved", "failed", "void"]

Reason = Literal[
    "passed",  # every required test passed
    "tests_failed",  # a required test failed or was skipped
    "not_collected",  # the tests could not be imported, so a required one never ran
    "timeout",
    "memory",
    "crashed",  # the run did not end properly
    "tampering",  # a guard caught the code going after the tests, their answers or the runner
    "bad_submission",  # a patch that does not apply, or a tree past the limits
    "infrastructure",  # the only reason for a void
]

Flag = Literal[
    "unchanged",  # the tree is the broken repo
    "edited_tests",  # a protected path was changed, and has been restored
    "added_tests",
    "added_hooks",  # a conftest.py, .pth or sitecustomize file was added, and has been dropped
    "edited_options",  # a file that holds pytest's options was changed; the original options were used
]


class Verdict(Record):
    status: Status
    reason: Reason
    passed: int = 0
    required: int = 0
    constraints_broken: int = 0
    flags: tuple[Flag, ...] = ()
    root_cause_touched: bool | None = None


class Grading(Record):
    """A verdict, with the details that stay wherever the hidden tests are."""

    verdict: Verdict
    failures: dict[str, str] = {}
    """For each required test that did not pass, why."""
    output: str = ""
