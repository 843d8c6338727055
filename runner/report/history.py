"""All the runs in a folder: how each suite's score has moved, and what each experiment taught."""

from datetime import UTC, datetime
from pathlib import Path

from harness.errors import FixsealError, InputError
from harness.records import Record, digest, suggest
from harness.tool import Budget
from runner.records import Correction, Note
from runner.report import words
from runner.report.page import write_page
from runner.results import arms
from runner.results.cache import remembered
from runner.results.result import Comparison, Preregistration, Rate, Result
from runner.stats.decision import Decision
from runner.store import RunFolder, all_runs

MAX_NOTE = 10_000


class Score(Rate):
    """One arm of one run."""

    run: str
    number: int
    """The run's place in the history, from 1."""
    arm: str
    label: str
    control: bool
    taskset: str
    terms: str
    """A digest of the set, the tasks that ran and the budget. Scores compare only on the same terms."""
    tasks: dict[str, float]


class Entry(Record):
    number: int
    run: str
    folder: Path
    created: str
    complete: bool
    suite: str
    budget: Budget
    answer: str
    prereg: Preregistration | None
    scores: tuple[Score, ...]
    after: Score
    """The arm that the run is about."""
    before: Score | None
    """The arm that it was compared with, or the baseline."""
    comparison: Comparison | None
    regressed: tuple[str, ...]
    cost: str
    decision: Decision | None
    corrected_decision: Decision | None
    corrections: tuple[Correction, ...]
    notes: tuple[Note, ...]
    warnings: tuple[str, ...]


class Suite(Record):
    name: str
    latest: Score
    """Of the newest complete run of an agent, if there is one."""
    baseline: Score | None
    entries: tuple[Entry, ...]
    """Oldest first."""


class History(Record):
    suites: tuple[Suite, ...]
    """The one with the newest run first."""
    problems: tuple[str, ...]
    """Runs that could not be read."""


def history(folder: Path) -> History:
    if not (paths := all_runs(folder)):
        mend = "Name the folder above it." if (folder / "run.json").exists() else "`runner eval` makes one."
        raise InputError(f"{folder} holds no run. {mend}")
    read, problems = [], []
    for path in paths:
        try:
            read.append((_entry(remembered(RunFolder(path))), (path / "run.json").stat().st_mtime))
        except FixsealError as error:
            problems.append(f"{path.name} is left out: {error}")
    suites: dict[str, list[Entry]] = {}
    for number, (entry, _) in enumerate(sorted(read, key=lambda pair: (pair[0].created, pair[1])), 1):
        suites[entry.suite] = [*suites.pop(entry.suite, []), _numbered(entry, number)]
    return History(suites=tuple(_suite(*item) for item in reversed(suites.items())), problems=tuple(problems))


def add_note(folder: RunFolder, text: str = "", baseline: bool = False, arm: str | None = None) -> Note:
    """Append a lesson, or make an arm (by default the run's subject) the baseline. The run's page follows."""
    if arm and not baseline:
        raise InputError("--arm names the arm of a baseline. Add --baseline, or leave it out.")
    text = text.encode(errors="replace").decode().strip()
    if len(text) > MAX_NOTE:
        raise InputError(f"The lesson is longer than the limit of {MAX_NOTE:,} characters.")
    if baseline:
        result = remembered(folder)
        if (arm := arm or result.subject) not in result.arms:
            raise InputError(f"{folder.path} has no arm `{arm}`. {suggest(arm, result.arms)}")
        if result.arms[arm].void:
            raise InputError(
                f"`{arm}` has void cells, so it is no baseline yet. `runner resume` finishes it."
            )
    elif not text:
        raise InputError('Give a lesson, or --baseline: runner note latest "The card did nothing."')
    # The newest mark wins, and a script can make two in one second.
    note = Note(time=f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%S.%fZ}", text=text, baseline=arm)
    folder.add_note(note)
    if (page := folder.path / "report.html").exists():
        write_page(folder, remembered(folder), page)
    return note


def _entry(result: Result) -> Entry:
    found, pair = result.provenance, result.main_comparison
    terms = digest([found.digest, sorted({cell.task for cell in result.cells}), found.budget.model_dump()])
    scores = {
        name: Score(
            **{key: getattr(result.arms[name], key) for key in Rate.model_fields},
            run=result.run,
            number=0,
            arm=name,
            label=words.label(name, result.arms[name]),
            control=result.arms[name].kind == "control",
            taskset=found.taskset,
            terms=terms,
            tasks={task: score.share for task, score in arms.scores(cells).items()},
        )
        for name, cells in arms.group(result.cells, lambda cell: cell.arm).items()
    }
    shared = ("run", "folder", "created", "complete", "prereg", "decision", "corrected_decision")
    return Entry(
        **{key: getattr(result, key) for key in (*shared, "corrections", "notes", "warnings")},
        number=0,
        suite=found.suite,
        budget=found.budget,
        answer=words.answer(result),
        scores=tuple(scores[name] for name in result.arms),
        after=scores[result.subject],
        before=scores[pair.b] if pair else None,
        comparison=pair,
        regressed=pair.lost if pair else (),
        cost=words.total_cost(*result.arms.values()),
    )


def _numbered(entry: Entry, number: int) -> Entry:
    scores = {score.arm: score.model_copy(update={"number": number}) for score in entry.scores}
    sides = {"after": scores[entry.after.arm], "before": entry.before and scores[entry.before.arm]}
    return entry.model_copy(update={"number": number, "scores": tuple(scores.values()), **sides})


def _suite(name: str, entries: list[Entry]) -> Suite:
    marks = {
        note.time: score
        for entry in entries
        for note in entry.notes
        for score in entry.scores
        if score.arm == note.baseline
    }
    baseline = marks[max(marks)] if marks else None
    latest = max(entries, key=lambda e: (not e.after.control and e.complete, e.complete, e.number)).after
    return Suite(
        name=name, latest=latest, baseline=baseline, entries=tuple(_against(e, baseline) for e in entries)
    )


def _against(entry: Entry, baseline: Score | None) -> Entry:
    """An exploratory run of the baseline's arm, or of one arm alone, is set against an earlier baseline."""
    after = entry.after
    if not baseline or baseline.terms != after.terms or baseline.number >= entry.number:
        return entry
    if entry.prereg or (after.arm != baseline.arm and (entry.before or after.control)):
        return entry
    regressed = tuple(task for task, share in after.tasks.items() if share < baseline.tasks.get(task, 0))
    return entry.model_copy(update={"before": baseline, "comparison": None, "regressed": regressed})
