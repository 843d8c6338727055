"""Learn a task's rubric from its right fixes."""

from dataclasses import dataclass, field
from fnmatch import fnmatch
from posixpath import basename

from harness.sandbox import SandboxSpec
from sealer.grading.rubric import Rubric
from sealer.grading.testrun import TestRun, run_tests
from sealer.source import Source


@dataclass
class Calibration:
    rubric: Rubric
    reference: TestRun
    """All the tests on the reference fix, under plain pytest."""
    warnings: list[str] = field(default_factory=list)


def calibrate(spec: SandboxSpec, source: Source) -> Calibration:
    tree = source.fixed().changed(source.hidden)
    run = run_tests(spec, source, tree)
    found = dict.fromkeys(
        [*(test.path for test in run.tests.values()), *filter(tree.__contains__, run.errors)]
    )
    # The repo's `testpaths` or `python_files` may leave a hidden test file out.
    missed = [path for path in source.hidden if path not in found and _is_test_file(path)]
    if missed and run.status is not None:
        run = run_tests(spec, source, tree, (*found, *missed), run.config)
    return Calibration(Rubric.of(source, run), run)


def _is_test_file(path: str) -> bool:
    return fnmatch(basename(path), "test_*.py") or fnmatch(basename(path), "*_test.py")
