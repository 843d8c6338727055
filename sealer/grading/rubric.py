"""The rubric: what validation learned about a task, and how it turns a submission into a tree to test."""

import re

from harness.records import Record
from harness.syntax import changed_functions, looks_like_test
from harness.tree import Changes, Tree, parents
from sealer.grading.guards import Guards
from sealer.grading.protected import protected
from sealer.grading.testrun import TestRun
from sealer.source import Source
from sealer.verdict import Flag

_HOOK = re.compile(r"(^|/)(conftest\.py|[^/]*\.pth|(site|user)customize(\.[^/]*|/.*))$")
_SCRATCH = re.compile(r"(^|/)tests?\.py$")
"""It would hide a folder of that name from `import`."""
_OPTIONS = re.compile(r"(^|/)(\.?pytest\.(ini|toml)|pyproject\.toml|tox\.ini|setup\.cfg)$")


class Rubric(Record):
    files: tuple[str, ...]
    """The test files to run."""
    config: str
    """The file that holds pytest's options, or ""."""
    required: dict[str, int]
    """Each test that must pass, and how many of its subtests may be skipped."""
    hidden: frozenset[str]
    constraints: frozenset[str]
    protected: frozenset[str]
    """Files and folders that are restored before grading."""
    root_cause: tuple[str, ...]
    guards: Guards = Guards()

    @classmethod
    def of(cls, source: Source, run: TestRun) -> "Rubric":
        """From a run of all the tests on the reference fix."""
        files = tuple(dict.fromkeys(test.path for test in run.tests.values()))
        passed = {id: test for id, test in run.tests.items() if test.passed}
        return cls(
            files=files,
            config=run.config,
            required={id: test.skipped_subtests for id, test in passed.items()},
            hidden=frozenset(id for id, test in passed.items() if test.path in source.hidden),
            constraints=frozenset(id for id, test in passed.items() if test.constraint),
            protected=protected(source, files),
            root_cause=source.settings.root_cause or tuple(changed_functions(source.repo, source.fixed())),
        )

    def protects(self, path: str) -> bool:
        return path in self.protected or not self.protected.isdisjoint(parents(path))

    def failures(self, run: TestRun) -> dict[str, str]:
        """For each required test that did not pass, why."""
        failures = {}
        for id, skips in self.required.items():
            test = run.tests.get(id)
            if test is None:
                failures[id] = run.errors.get(id.partition("::")[0], "it was not collected")
            elif not test.passed or test.skipped_subtests > skips:
                failures[id] = test.message or "it did not finish"
        return failures

    def assemble(self, source: Source, submitted: Tree) -> tuple[Tree, tuple[Flag, ...]]:
        """The submission with protected paths restored and the hidden tests laid over it."""
        changes = source.repo.changes_to(submitted)
        flags: set[Flag] = set() if changes else {"unchanged"}
        undo: Changes = {}
        for path in changes:
            added = path not in source.repo
            if added and _HOOK.search(path):
                flags.add("added_hooks")
            elif self.protects(path) or (added and _SCRATCH.search(path) and self.protects(path[:-3])):
                flags.add("added_tests" if added else "edited_tests")
            else:
                if _OPTIONS.search(path):
                    flags.add("edited_options")
                elif added and looks_like_test(path):
                    flags.add("added_tests")
                continue
            undo[path] = source.repo.get(path)
        return submitted.changed(undo).changed(source.hidden), tuple(sorted(flags))
