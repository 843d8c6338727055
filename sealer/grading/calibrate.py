"""Learn a task's rubric from its right fixes."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from fnmatch import fnmatch
from posixpath import basename
from typing import NamedTuple

from harness.sandbox import SandboxSpec
from sealer.grading.grade import run_guarded
from sealer.grading.guards import GUARDS, Guard, Guards
from sealer.grading.rubric import Rubric
from sealer.grading.testrun import TestRun, run_tests
from sealer.source import REFERENCE, Source

_ROUNDS = 6
"""Code that is allowed one thing runs further, and may then need another."""
_LISTED = 5


@dataclass
class Calibration:
    rubric: Rubric
    reference: TestRun
    """All the tests on the reference fix, under plain pytest."""
    warnings: list[str] = field(default_factory=list)
    seconds: float = 0
    """How much of the task's `timeout` the reference fix needs, with the guards."""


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
    rubric = Rubric.of(source, run)
    if run.status is None or not rubric.hidden:
        return Calibration(rubric, run)
    rubric, guarded = _fit(spec, source, rubric, REFERENCE) or (rubric, run)
    for name in source.named("right"):
        rubric, _ = _fit(spec, source, rubric, name) or (rubric, run)
    return Calibration(rubric, run, _warnings(rubric.guards), guarded.time_used)


class _Fit(NamedTuple):
    rubric: Rubric
    run: TestRun


def _fit(spec: SandboxSpec, source: Source, rubric: Rubric, fix: str) -> _Fit | None:
    """Relax the guards as little as lets a right fix pass. None if it fails under plain pytest too."""
    tree, before = rubric.assemble(source, source.fixed(fix))[0], rubric.guards
    allowed = set(before.allowed)

    def attempt(dropped: Iterable[Guard], readable: Iterable[str]) -> _Fit | None:
        """Allow whatever the fix triggers, and see whether it then passes."""
        off, kept = tuple(sorted(dropped)), tuple(sorted(readable))
        for _ in range(_ROUNDS):
            guards = Guards(allowed=tuple(sorted(allowed)), dropped=off, readable=kept)
            trial = rubric.model_copy(update={"guards": guards})
            run = run_guarded(spec, source, trial, tree)
            if not (run.proofs or run.suspicions):
                return _Fit(trial, run) if run.status in (0, 1) and not rubric.failures(run) else None
            allowed.update(run.proofs, run.suspicions)
        return None

    if best := attempt(before.dropped, before.readable):
        return best
    hidden = [path for path in source.hidden if path.endswith(".py")]
    if not (best := attempt(before.dropped, hidden)):
        # Start from plain pytest, and put back each guard that does no harm.
        if not (best := attempt(GUARDS, hidden)):
            return None
        for guard in sorted(set(GUARDS).difference(before.dropped)):
            best = attempt(set(best.rubric.guards.dropped) - {guard}, hidden) or best
    plain = len(best.rubric.guards.dropped) == len(GUARDS)  # which blanks nothing
    groups = [] if plain else [[path for path in hidden if path not in before.readable]]
    for group in groups:  # halved until the files that need their source stand alone
        now = best.rubric.guards
        if blanked := attempt(now.dropped, set(now.readable).difference(group)):
            best = blanked
        elif len(group) > 1:
            groups += group[::2], group[1::2]
    return best


def _warnings(guards: Guards) -> list[str]:
    warnings = [f"the guard `{name}` changes a right fix's results, so it is off" for name in guards.dropped]
    warnings += [
        f"the tests need the source of {path}, so submitted code can read it" for path in guards.readable
    ]
    warnings += [f"a right fix {finding}, so any fix may" for finding in guards.allowed[:_LISTED]]
    if more := guards.allowed[_LISTED:]:
        warnings.append(f"{len(more)} more findings of the guards are allowed, as a right fix causes them")
    return warnings


def _is_test_file(path: str) -> bool:
    return fnmatch(basename(path), "test_*.py") or fnmatch(basename(path), "*_test.py")
