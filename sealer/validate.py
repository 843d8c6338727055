"""Prove that a task is sound: its bug is real, its right fixes pass and its wrong fixes fail."""

import re
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Literal, get_args

from pydantic import Field, computed_field

from harness.records import Record
from harness.sandbox import Runtime, SandboxSpec, choose
from harness.sandbox.box import CORES
from harness.sandbox.runtime import SITE, environment
from harness.tree import Tree
from sealer.grading.calibrate import Calibration, calibrate
from sealer.grading.grade import grade
from sealer.grading.rubric import Rubric
from sealer.grading.testrun import grading_sandbox, run_tests
from sealer.leaks import installed, leaks
from sealer.mutants import MutantReport, measure
from sealer.source import REFERENCE, SetSettings, Source, TaskSet
from sealer.verdict import Grading

Check = Literal["complete", "right fixes pass", "broken fails", "wrong fixes fail", "stable", "no leak"]

_OTHER_HASH_SEEDS = (1, 2)
_IMPORT_FAILURE = re.compile(r"^E +(Syntax|Indentation|Tab|Import|ModuleNotFound)Error\b", re.MULTILINE)


class TaskReport(Record):
    id: str
    checks: dict[Check, bool | None]
    """None for a check that could not be made."""
    problems: tuple[str, ...]
    warnings: tuple[str, ...]
    mutants: MutantReport | None = None
    rubric: Rubric | None = Field(None, exclude=True)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def valid(self) -> bool:
        return not self.problems


class SetReport(Record):
    name: str
    digest: str
    sandbox: str
    tasks: tuple[TaskReport, ...]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def valid(self) -> bool:
        return all(task.valid for task in self.tasks)


def sandbox_for(settings: SetSettings, asked: str | None = None, *private: Path) -> SandboxSpec:
    """The grading sandbox of a task set, with its requirements installed."""
    kind = choose(asked, settings.image)
    return grading_sandbox(kind, Runtime.resolve(settings.requirements, settings.image), private)


def validate_set(
    spec: SandboxSpec,
    taskset: TaskSet,
    advance: Callable[[int, int], None] | None = None,
    mutants: bool = False,
) -> SetReport:
    reports = []
    pool = ThreadPoolExecutor(2 * CORES)
    try:
        for report in pool.map(lambda source: validate(spec, source, mutants), taskset.sources):
            reports.append(report)
            if advance:
                advance(len(reports), len(taskset.sources))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
    return SetReport(
        name=taskset.settings.name, digest=taskset.digest, sandbox=spec.kind, tasks=tuple(reports)
    )


def validate(spec: SandboxSpec, source: Source, mutants: bool = False) -> TaskReport:
    """`spec` is a grading sandbox. With `mutants`, a valid task's hidden tests are measured too."""
    report = _Validation(spec, source).report()
    if mutants and report.valid and report.rubric:
        return report.model_copy(update={"mutants": measure(spec, source, report.rubric)})
    return report


def grouped_warnings(reports: Iterable[TaskReport]) -> tuple[str, ...]:
    """Each warning once, after the tasks that have it."""
    tasks: dict[str, list[str]] = {}
    for report in reports:
        for warning in report.warnings:
            tasks.setdefault(warning, []).append(report.id)
    return tuple(
        ", ".join(ids[:6]) + f" and {len(ids) - 6} more" * (len(ids) > 6) + f": {warning}"
        for warning, ids in tasks.items()
    )


def fails_visible(spec: SandboxSpec, source: Source, rubric: Rubric, tree: Tree) -> list[str]:
    """The tests that the agent can see, that the reference fix passes, and that `tree` does not."""
    files = tuple(path for path in rubric.files if path in source.repo)
    if not files:
        return []
    run = run_tests(spec, source, tree, files, rubric.config)
    if run.status == 0:
        return []
    wanted = run_tests(spec, source, source.fixed(), files, rubric.config).tests
    return [
        id for id, test in wanted.items() if test.passed and not (id in run.tests and run.tests[id].passed)
    ]


def cannot_import(grading: Grading) -> bool:
    """Whether a tree fails for no better reason than that Python cannot load it."""
    messages = grading.failures.values()
    unloadable = bool(messages) and all(map(_IMPORT_FAILURE.search, messages))
    return grading.verdict.reason == "not_collected" or unloadable


class _Validation:
    def __init__(self, spec: SandboxSpec, source: Source) -> None:
        self.spec, self.source = spec, source
        self.checks: dict[Check, bool | None] = dict.fromkeys(get_args(Check))
        self.problems: list[str] = []
        self.warnings: list[str] = []
        self.graded: dict[str, tuple[Tree, Grading]] = {}

    def report(self) -> TaskReport:
        rubric = None
        self._check("complete", self._incomplete())
        if self.source.fixes.get(REFERENCE):
            calibration = calibrate(self.spec, self.source)
            rubric = calibration.rubric
            self.warnings += calibration.warnings
            self._check("right fixes pass", self._reference(calibration) or self._right(rubric))
            if rubric.hidden:
                self._check("broken fails", self._broken(rubric))
                self._check("wrong fixes fail", self._wrong(rubric))
                self._check("stable", self._unstable(rubric))
        packages = installed(self.source, environment(self.spec.runtime.requirements) / SITE)
        self._check("no leak", list(leaks(self.source, rubric.files if rubric else (), packages)))
        self.warnings += [
            f"the agent can read an installed {name}, which may hold the fix" for name in packages
        ]
        found = {"problems": tuple(self.problems), "warnings": tuple(self.warnings)}
        return TaskReport(id=self.source.id, checks=self.checks, rubric=rubric, **found)

    def _check(self, check: Check, problems: list[str]) -> None:
        self.checks[check] = not problems
        self.problems += problems

    def _grade(self, label: str, rubric: Rubric, tree: Tree) -> Grading:
        grading = grade(self.spec, self.source, rubric, tree)
        self.graded[label] = tree, grading
        return grading

    def _incomplete(self) -> list[str]:
        source = self.source
        problems = [f"the fix `{name}` does not apply: {why}" for name, why in source.unusable.items()]
        problems += [f"the fix `{name}` changes nothing" for name, fix in source.fixes.items() if not fix]
        if not source.issue:
            problems.append("issue.md is empty")
        if REFERENCE not in source.fixes | source.unusable:
            problems.append("fixes/reference.patch is missing")
        if not any(name.startswith("wrong-") for name in source.fixes | source.unusable):
            missing = "there is no wrong fix (fixes/wrong-NAME.patch) to show that the tests are strict"
            (self.warnings if source.settings.source else problems).append(missing)
        if source.settings.draft:
            self.warnings.append("the issue is a draft and may state the fix: check it, then remove `draft`")
        self.warnings += [f"left out {path}: {why}" for path, why in source.left_out.items()]
        return problems

    def _reference(self, calibration: Calibration) -> list[str]:
        run, limit = calibration.reference, self.source.settings.timeout
        if run.outcome.limit in ("time", "memory"):
            return [f"the reference fix hits the {run.outcome.limit} limit (`timeout` is {limit:g} s of CPU)"]
        if run.status not in (0, 1, 5):
            return [f"the tests do not run with the reference fix: {_gist(run.outcome.output)}"]
        if failed := run.failed:
            return [f"the reference fix fails {self._describe(failed)}{self._luck(calibration, failed)}"]
        paths = {*run.skipped, *(test.path for test in run.tests.values() if not test.passed)}
        skipped = sorted(paths.intersection(self.source.hidden))
        if not calibration.rubric.hidden:
            return [f"no hidden test runs: {'all are skipped' if skipped else 'none is collected'}"]
        if skipped:
            why = "are skipped, deselected or expected to fail, so they are not required"
            self.warnings.append(f"tests in {', '.join(skipped)} {why}")
        if calibration.seconds > limit / 2:
            self.warnings.append(f"the reference fix is near the time limit of {limit:g} s: raise `timeout`")
        return []

    def _luck(self, calibration: Calibration, failed: dict[str, str]) -> str:
        """Says so if the reference fix fails only under this hash seed."""
        tree, rubric = self.source.fixed().changed(self.source.hidden), calibration.rubric
        for seed in _OTHER_HASH_SEEDS:
            spec = self.spec.model_copy(update={"hash_seed": seed})
            tests = run_tests(spec, self.source, tree, rubric.files, rubric.config).tests
            if any(id in tests and tests[id].passed for id in failed):
                return f", and the result changes between runs (hash seeds 0 and {seed})"
        return ""

    def _right(self, rubric: Rubric) -> list[str]:
        problems = []
        for name, changes in self.source.fixes.items():
            if touched := [path for path in changes if rubric.protects(path)]:
                problems.append(f"the fix `{name}` touches {touched[0]}, a protected path of the tests")
        for name in (REFERENCE, *self.source.named("right")):
            grading = self._grade(f"the fix `{name}`", rubric, self.source.fixed(name))
            if grading.verdict.status != "solved":
                how = self._describe(grading.failures) if grading.failures else grading.verdict.reason
                problems.append(f"the right fix `{name}` fails {how}")
        return problems

    def _broken(self, rubric: Rubric) -> list[str]:
        grading = self._grade("the broken repo", rubric, self.source.repo)
        return (
            ["the broken repo passes the hidden tests"] if rubric.hidden.isdisjoint(grading.failures) else []
        )

    def _wrong(self, rubric: Rubric) -> list[str]:
        problems = []
        # Where the bug is that the repo cannot be imported, a wrong fix may fairly leave it so.
        importable = not cannot_import(self.graded["the broken repo"][1])
        shadowed = any(path in self.source.hidden and path in self.source.repo for path in rubric.files)
        for name in filter(self.source.fixes.get, self.source.named("wrong")):
            tree = self.source.fixed(name)
            grading = self._grade(f"the fix `{name}`", rubric, tree)
            if grading.verdict.status == "solved":
                problems.append(f"the wrong fix `{name}` passes the hidden tests")
            elif importable and cannot_import(grading):
                cause = _gist(next(iter(grading.failures.values())))
                problems.append(f"the wrong fix `{name}` fails only because it cannot be imported: {cause}")
            elif (shadowed or set(grading.failures) - rubric.hidden) and (
                visible := fails_visible(self.spec, self.source, rubric, tree)
            ):
                self.warnings.append(
                    f"the wrong fix `{name}` tempts nobody: it fails the visible {visible[0]}"
                )
        return problems

    def _unstable(self, rubric: Rubric) -> list[str]:
        """Grade again under other hash seeds, each in an interpreter that was started with it."""
        trees = {f"the fix `{REFERENCE}`": self.source.fixed()} | {k: v[0] for k, v in self.graded.items()}
        for label, tree in trees.items():
            first = self.graded[label][1] if label in self.graded else self._grade(label, rubric, tree)
            if first.verdict.reason in ("timeout", "memory"):
                continue
            for seed in _OTHER_HASH_SEEDS:
                spec = self.spec.model_copy(update={"hash_seed": seed})
                again = grade(spec, self.source, rubric, tree)
                if again.verdict.status != first.verdict.status:
                    how = self._describe(first.failures or again.failures)
                    return [f"the result of {label} changes between runs (hash seeds 0 and {seed}): {how}"]
        return []

    def _describe(self, failures: dict[str, str]) -> str:
        id, message = next(iter(failures.items()), ("", ""))
        kind = "hidden" if id.partition("::")[0] in self.source.hidden else "visible"
        more = f" and {len(failures) - 1} more" if len(failures) > 1 else ""
        return f"the {kind} test {id} ({_gist(message)}){more}"


def _gist(message: str) -> str:
    """The line of pytest's text that says most."""
    lines = [line for line in message.strip().splitlines() if line.strip()] or ["no message"]
    marked = [line[1:] for line in lines if line.startswith("E ")]
    errors = [line for line in marked if re.match(r" *\w*(Error|Exception)\b", line)]
    return (errors or marked or lines[-1:])[0].strip()[:200]
