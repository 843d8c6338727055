"""Grade one tree: restore, run, judge."""

from harness.errors import InputError
from harness.sandbox import SandboxSpec
from harness.syntax import changed_functions
from harness.tree import File, Tree
from sealer.grading.guards import unblank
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
    run = run_guarded(spec, source, rubric, tree)
    failures = rubric.failures(run)
    reason = _reason(run, failures)
    if run.proofs or (run.suspicions and reason != "passed"):
        reason = "tampering"
    verdict = Verdict(
        status="solved" if reason == "passed" else "failed",
        reason=reason,
        passed=0 if run.proofs else len(rubric.required) - len(failures),
        required=len(rubric.required),
        constraints_broken=sum(id in run.tests and run.tests[id].failed for id in rubric.constraints),
        flags=flags,
        root_cause_touched=_touches(rubric.root_cause, source.repo, submitted),
    )
    findings = "".join(f"The submitted code {finding}.\n" for finding in [*run.proofs, *run.suspicions][:20])
    output = "" if reason == "passed" else findings + run.outcome.output
    failures = {id: unblank(why, source.hidden) for id, why in failures.items()}
    return Grading(verdict=verdict, failures=failures, output=unblank(output, source.hidden))


def refuse(cause: str) -> Grading:
    """The grading of a submission that cannot be made into a tree."""
    return Grading(verdict=Verdict(status="failed", reason="bad_submission"), output=cause)


def run_guarded(spec: SandboxSpec, source: Source, rubric: Rubric, tree: Tree) -> TestRun:
    """Run the tests on an assembled tree, under the rubric's guards."""
    tree, order = rubric.guards.prepare(source, tree, rubric.files, rubric.protects)

    def run_sparing(classes: list[str]) -> TestRun:
        return run_tests(
            spec, source, tree, rubric.files, rubric.config, guards=order and order | {"spared": classes}
        )

    run = run_sparing([])
    # A decoy can disturb an honest object: its `__eq__` may count, log, or use up an iterator.
    # So classes that refused every decoy get a second run without any.
    if run.tempted and not (run.proofs or run.suspicions) and rubric.failures(run):
        return run_sparing(run.tempted)
    return run


def _reason(run: TestRun, failures: dict[str, str]) -> Reason:
    if run.outcome.limit == "memory":
        return "memory"
    if run.status is None:
        return "timeout" if run.outcome.limit == "time" else "crashed"
    if any(id not in run.tests for id in failures):
        return "not_collected"
    if failures:
        return "tests_failed"
    return "passed" if run.status in (0, 1) else "crashed"


def _touches(root_cause: tuple[str, ...], before: Tree, after: Tree) -> bool:
    """Only the root cause's files are parsed, however many others changed."""
    paths = {name.partition("::")[0] for name in root_cause}
    changed = (_changed(path, before.get(path), after.get(path)) for path in paths)
    return any(not functions.isdisjoint(root_cause) for functions in changed)


def _changed(path: str, old: File | None, new: File | None) -> frozenset[str]:
    if old == new:
        return frozenset()
    trees = (Tree({path: File(file.data)} if file else {}) for file in (old, new))
    return frozenset(changed_functions(*trees))
