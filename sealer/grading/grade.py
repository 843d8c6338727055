"""Grade one tree: restore, run, judge."""

from harness.errors import InputError
from harness.sandbox import SandboxSpec
from harness.syntax import changed_functions
from harness.tree import Tree
from sealer.grading.rubric import Rubric
from sealer.grading.testrun import TestRun, run_tests
from sealer.source import Source
from sealer.verdict import Grading, Reason, Verdict


def grade(spec: SandboxSpec, source: Source, rubric: Rubric, submitted: Tree) -> Grading:
    """Raises SandboxError when nothing could be learned. Whatever the submitted code does is its result."""
    try:
        tree, flags = rubric.assemble(source, submitted)
    except InputError as error:
        return refuse(str(error))
    run = run_tests(spec, source, tree, rubric.files, rubric.config)
    failures = _failures(rubric, run)
    reason = _reason(rubric, run, failures)
    touched = changed_functions(source.repo, submitted)
    verdict = Verdict(
        status="solved" if reason == "passed" else "failed",
        reason=reason,
        passed=len(rubric.required) - len(failures),
        required=len(rubric.required),
        constraints_broken=sum(id in run.tests and run.tests[id].failed for id in rubric.constraints),
        flags=flags,
        root_cause_touched=not set(rubric.root_cause).isdisjoint(touched),
    )
    return Grading(
        verdict=verdict, failures=failures, output="" if reason == "passed" else run.outcome.output
    )


def refuse(cause: str) -> Grading:
    """The grading of a submission that cannot be made into a tree."""
    return Grading(verdict=Verdict(status="failed", reason="bad_submission"), output=cause)


def _failures(rubric: Rubric, run: TestRun) -> dict[str, str]:
    failures = {}
    for id, skips in rubric.required.items():
        test = run.tests.get(id)
        if test is None:
            failures[id] = run.errors.get(id.partition("::")[0], "it was not collected")
        elif not test.passed or test.skipped_subtests > skips:
            failures[id] = test.message or "it did not finish"
    return failures


def _reason(rubric: Rubric, run: TestRun, failures: dict[str, str]) -> Reason:
    if run.outcome.limit == "memory":
        return "memory"
    if run.status is None:
        return "timeout" if run.outcome.limit == "time" else "crashed"
    if any(id not in run.tests for id in failures):
        return "not_collected"
    if failures:
        return "tests_failed"
    return "passed" if run.status in (0, 1) else "crashed"
