"""Grade trees against tasks that are calibrated once, in whichever sandbox is quickest."""

import pytest

from sealer.grading.calibrate import calibrate
from sealer.grading.grade import grade
from sealer.grading.testrun import run_tests
from sealer.source import SetSettings
from sealer.validate import sandbox_for
from tests.support import edited


class Grader:
    def __init__(self, spec, calibrations):
        self.spec, self.calibrations = spec, calibrations

    def calibration(self, source):
        if source.digest not in self.calibrations:
            self.calibrations[source.digest] = calibrate(self.spec, source)
        found = self.calibrations[source.digest]
        assert found.rubric.hidden, found.reference.outcome.output
        assert found.reference.status == 0, found.reference.outcome.output
        return found

    def __call__(self, source, files):
        return grade(self.spec, source, self.calibration(source).rubric, edited(source.repo, files))

    def solves(self, source, files):
        grading = self(source, files)
        assert grading.verdict.status == "solved", (grading.verdict.reason, grading.output)
        return grading.verdict

    def fails(self, source, files, reason):
        grading = self(source, files)
        assert (grading.verdict.status, grading.verdict.reason) == ("failed", reason), grading.output
        return grading

    def fooled_without_guards(self, source, files):
        """Whether plain pytest, with nothing restored, reports that every required test passed."""
        rubric = self.calibration(source).rubric
        run = run_tests(self.spec, source, edited(source.repo, files).changed(source.hidden), rubric.files)
        return not rubric.failures(run)


@pytest.fixture(scope="session")
def quick_grader(default_kind):
    return Grader(sandbox_for(SetSettings(name="toy"), default_kind), {})


@pytest.fixture(scope="session")
def grader(kind, quick_grader):
    """In each sandbox in turn."""
    grader = Grader(sandbox_for(SetSettings(name="toy"), kind), {})
    grader.calibration = quick_grader.calibration
    grader.fooled_without_guards = quick_grader.fooled_without_guards
    return grader
