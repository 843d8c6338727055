"""Results as plain text."""

import shlex
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from harness.console import table
from harness.records import several
from runner.report import tables, words
from runner.report.transcript import Transcript
from runner.results.result import Comparison, Rate, Result

if TYPE_CHECKING:
    from runner.report.history import History


def result_text(result: Result, details: bool = False) -> str:
    """The closing table of a run. `details` adds families, pass@k, process metrics and failure tags."""
    tasks = several(len({cell.task for cell in result.cells}), "task")
    shown = [tables.arms(result), tables.comparisons(result.comparisons)]
    shown += tables.details(result) if details else []
    parts = [
        f"{result.provenance.taskset}, {tasks}. {words.standing(result)}",
        *map(text, shown),
        "\n".join(_findings(result, details)),
        "\n".join(_footer(result)),
    ]
    return "\n\n".join(filter(None, parts))


def text(found: tables.Table) -> str:
    return table(found.headings, found.rows) if found.rows else ""


def rates(arms: Mapping[str, Rate]) -> str:
    rows = [
        [name, words.count(a), words.percent(a.rate), words.limits(a), a.void] for name, a in arms.items()
    ]
    return table(["arm", "solved", "rate", "95% Wilson", "void"], rows)


def comparisons(found: Sequence[Comparison]) -> str:
    return text(tables.comparisons(found))


def history_text(found: "History") -> str:
    parts = []
    for suite in found.suites:
        dated = [
            f"#{entry.number} {line}".replace("\n", "\n  ")
            for entry in suite.entries
            for line in (*map(words.correction, entry.corrections), *map(words.note, entry.notes))
        ]
        parts += [
            f"{words.latest(suite)}\n{words.baseline(suite)}",
            text(tables.runs(suite)),
            "\n".join(dated),
        ]
    parts += [words.SUITES * (len(found.suites) > 1), "\n".join(f"warning: {p}" for p in found.problems)]
    return "\n\n".join(filter(None, parts))


def transcript_text(found: Transcript) -> str:
    """What others wrote is set behind a bar, so that it cannot pass for a step or a verdict."""
    cell = found.cell
    lines = [f"{cell.cell}: {words.status(cell)}", _behind(words.verdict(cell), "  ")]
    lines.append(_behind(", ".join(words.effort(cell)), "  "))
    for step in found.opening:
        lines += ["", f"[{step.label}]", _behind(step.text), *filter(None, [_behind(step.output)])]
    for attempt in found.attempts:
        lines += ["", f"=== {attempt.title} ===", *(_behind(note, "  note: ") for note in attempt.notes)]
        for step in attempt.steps:
            head = " ".join(
                filter(None, [f"[{step.label}]", step.subject.replace("\n", "\\n"), step.outcome])
            )
            lines += ["", head, *filter(None, [_behind(step.text), _behind(step.output, "  > ")])]
        lines += ["", "[final diff]", attempt.diff.removesuffix("\n") or "Nothing was changed."]
    return "\n".join(lines)


def _behind(said: str, bar: str = "  | ") -> str:
    return textwrap.indent(said.removesuffix("\n"), bar, lambda _: True)


def _findings(result: Result, details: bool) -> Iterator[str]:
    yield words.answer(result)
    if result.decision:
        yield f"Decision: {words.decision(result.decision)}"
    if result.corrected_decision:
        yield f"Corrected decision: {words.decision(result.corrected_decision)}"
    for found in result.corrections:
        yield "\n  ".join([words.correction(found), *map(words.change, found.changed)])
    if details:
        yield from words.amendments(result)
        yield from map(words.note, result.notes)
    yield from words.voids(result)
    if held := {cell.arm for cell in result.cells if cell.waited >= words.LONG_WAIT}:
        waits = (f"{name} waited {arm.waited:.1f} s" for name, arm in result.arms.items() if name in held)
        yield f"The provider's delays did not count against the budget: {', '.join(waits)}."
    yield from (f"warning: {warning}" for warning in result.warnings)


def _footer(result: Result) -> Iterator[str]:
    yield from words.marks(result)
    yield words.places(result)
    yield words.wear(result)
    folder = shlex.quote(str(result.folder))
    yield (
        f"Report: {result.folder / 'report.html'}"
        if (result.folder / "report.html").exists()
        else f"Run: {result.folder}"
    )
    if not result.complete:
        yield f"The run is incomplete. Finish it with: runner resume {folder}"
    elif result.decision and result.decision.outcome == "CONTINUE":
        yield f"Run the next batch with: runner next {folder}"
