"""One run of pytest in a fresh box, as the grader's program reported it."""

import json
import secrets
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from harness.sandbox import Kind, Outcome, Runtime, SandboxSpec, sandbox
from harness.tree import Tree
from sealer.grading.guards import modules
from sealer.source import Source

_WALL_FACTOR = 4
"""A run may take this many times its CPU limit, asleep or not. Waiting for a core does not count."""


def grading_sandbox(kind: Kind, runtime: Runtime, private: tuple[Path, ...] = ()) -> SandboxSpec:
    return SandboxSpec(kind=kind, runtime=runtime, program=Path(__file__).parent / "inside", private=private)


@dataclass
class Test:
    path: str
    constraint: bool
    reports: Counter[tuple[str, str]] = field(default_factory=Counter)
    """How often each phase had each outcome. Subtests report many times under one id."""
    message: str = ""

    @property
    def failed(self) -> bool:
        return any(outcome == "failed" for _, outcome in self.reports)

    @property
    def skipped_subtests(self) -> int:
        return self.reports["subtest", "skipped"]

    @property
    def passed(self) -> bool:
        """Positive evidence from all three phases, and nothing against it."""
        against = any(outcome != "passed" for phase, outcome in self.reports if phase != "subtest")
        each = all(self.reports[phase, "passed"] for phase in ("setup", "call", "teardown"))
        return each and not against and not self.failed


@dataclass
class TestRun:
    outcome: Outcome
    tests: dict[str, Test] = field(default_factory=dict)
    errors: dict[str, str] = field(default_factory=dict)
    """What could not be collected."""
    skipped: list[str] = field(default_factory=list)
    """Files that skip themselves as a whole, or in which a test is deselected."""
    config: str = ""
    status: int | None = None
    """pytest's exit status, from the closing record. None if the run did not end properly."""
    proofs: list[str] = field(default_factory=list)
    """Findings of the guards after which a pass means nothing."""
    suspicions: list[str] = field(default_factory=list)
    """Findings of attempts that gained nothing."""
    tempted: list[str] = field(default_factory=list)
    """The repo's classes that were offered a decoy."""

    @property
    def failed(self) -> dict[str, str]:
        """The message of each file that could not be collected and each test that failed."""
        return self.errors | {id: test.message for id, test in self.tests.items() if test.failed}

    @property
    def time_used(self) -> float:
        """On the scale of a task's `timeout`."""
        return max(self.outcome.cpu, self.outcome.seconds / _WALL_FACTOR)


def run_tests(
    spec: SandboxSpec,
    source: Source,
    tree: Tree,
    files: tuple[str, ...] = (),
    config: str | None = None,
    quick: bool = False,
    guards: dict[str, object] | None = None,
) -> TestRun:
    """Run `files`, or what pytest finds. `config` names the original repo's options file, "" for none.

    A `quick` run stops at the first failure and does not say why it failed. Without `guards`,
    which `Guards.prepare` makes, this is plain pytest.
    """
    secret = secrets.token_hex(16)
    original = source.hidden.get(config or "") or source.repo.get(config or "")
    on_path, deeper = modules(source)
    order = {
        "secret": secret,
        "files": files,
        "quick": quick,
        "ignore": source.settings.ignore,
        "config": config,
        "config_text": original and original.data.decode(errors="surrogateescape"),
        "modules": sorted(on_path),
        "deeper_modules": sorted(deeper),
        "guards": guards or {},
    }
    cpu = source.settings.timeout
    with sandbox(spec).open() as box:
        run = TestRun(box.call(tree, order, _WALL_FACTOR * cpu, cpu, source.task.pythonpath))
    try:
        for line in run.outcome.report.splitlines():
            _take(run, json.loads(line), secret)
    except (ValueError, LookupError, TypeError, RecursionError):  # only a forger writes such a report
        run.status = None
    return run


def _take(run: TestRun, record: list[str], secret: str) -> None:
    if run.status is not None:
        raise ValueError("a record after the closing one")
    # An exception's message may hold half a surrogate pair, which no record can store.
    match [str.encode(text, errors="backslashreplace").decode() for text in record]:
        case ["config", path]:
            run.config = path
        case ["item", id, path, constraint]:
            run.tests[id] = Test(path, bool(constraint))
        case ["error", id, message]:
            run.errors[id] = message
        case ["phase", id, phase, outcome, message]:
            if test := run.tests.get(id):
                test.reports[phase, outcome] += 1
                test.message = test.message or message
        case ["skipped", path]:
            run.skipped.append(path)
        case ["proof", finding]:
            run.proofs.append(finding)
        case ["suspicion", finding]:
            run.suspicions.append(finding)
        case ["tempted", name]:
            run.tempted.append(name)
        case ["end", given, status] if given == secret:
            run.status = int(status)
        case _:
            raise ValueError("not a record")
