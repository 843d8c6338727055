"""Results as plain text."""

import shlex
from collections.abc import Iterator, Mapping, Sequence

from harness.console import table
from runner.records import Correction
from runner.report import words
from runner.results.result import Comparison, Rate, Result


def result_text(result: Result, details: bool = False) -> str:
    """The closing table of a run. `details` adds families, pass@k, process metrics and failure tags."""
    tasks = len({cell.task for cell in result.cells})
    parts = [f"{result.provenance.taskset}, {tasks} tasks. {words.standing(result)}", _arms(result)]
    if result.comparisons:
        parts.append(comparisons(result.comparisons))
    if details:
        parts += _details(result)
    parts += ["\n".join(_findings(result)), "\n".join(_footer(result))]
    return "\n\n".join(filter(None, parts))


def rates(arms: Mapping[str, Rate]) -> str:
    rows = [
        [name, words.count(a), words.percent(a.rate), words.limits(a), a.void] for name, a in arms.items()
    ]
    return table(["arm", "solved", "rate", "95% Wilson", "void"], rows)


def comparisons(found: Sequence[Comparison]) -> str:
    columns = {
        "difference": [f"{c.a} - {c.b}" for c in found],
        "points": [words.points(c.difference) for c in found],
        "95% Newcombe": [words.gap_limits(c) for c in found],
        "exact p": [words.p_value(c.p) for c in found],
        "Holm p": [words.p_value(c.p_holm) for c in found] if len(found) > 1 else [],
        "note": [_marks(c) for c in found],
    }
    return _columns(columns)


def correction(found: Correction) -> str:
    dropped = f" Dropped from every arm: {', '.join(found.dropped)}." if found.dropped else ""
    head = f"Corrected {found.time} ({found.reason}).{dropped} {len(found.changed)} verdicts changed."
    return "\n  ".join([head, *(f"{c.cell}: {c.before} -> {c.after} ({c.reason})" for c in found.changed)])


def _marks(comparison: Comparison) -> str:
    return (
        "controls"
        if [m.rpartition(": ")[2] for m in comparison.marks] == ["control"] * 2
        else "; ".join(comparison.marks)
    )


def _columns(columns: Mapping[str, Sequence[object]]) -> str:
    """A column with nothing in it is left out."""
    shown = {heading: cells for heading, cells in columns.items() if any(cell != "" for cell in cells)}
    return table(list(shown), zip(*shown.values(), strict=True))


def _arms(result: Result) -> str:
    arms = list(result.arms.values())
    return _columns(
        {
            "arm": [words.label(name, arm) for name, arm in result.arms.items()],
            "solved": [words.count(arm) for arm in arms],
            "rate": [words.percent(arm.rate) for arm in arms],
            "95% Wilson": [words.limits(arm) for arm in arms],
            "predicted": ["" if arm.predicted is None else words.percent(arm.predicted) for arm in arms],
            "void": [arm.void or "" for arm in arms],
            "calls/cell": [words.number(arm.calls) for arm in arms],
            "s/cell": [words.number(arm.seconds) for arm in arms],
            "tokens": [f"{arm.usage.input + arm.usage.output:,}" if arm.usage else "" for arm in arms],
            "cost": [words.total_cost(arm) for arm in arms],
        }
    )


def _details(result: Result) -> Iterator[str]:
    names, arms = list(result.arms), list(result.arms.values())
    families = [
        [f, *(f"{words.count(a.families[f])} {words.limits(a.families[f])}" for a in arms)]
        for f in arms[0].families
    ]
    yield table(["family", *names], families)
    if (most := max(arm.repeats for arm in arms)) > 1:
        rows = [
            [f"pass@{k}", *(words.percent(arm.pass_at.get(k)) for arm in arms)]
            for k in range(2, min(most, 10) + 1)
        ]
        rows += [
            [f"pass^{k}", *(words.percent(arm.pass_all.get(k)) for arm in arms)]
            for k in range(2, min(most, 10) + 1)
        ]
        yield table(["repeats", *names], rows)
    rows = [
        [key.replace("_", " "), *(words.metric(key, arm.metrics[key]) for arm in arms)]
        for key in arms[0].metrics
    ]
    yield table(["process", *names], rows)
    if tags := dict.fromkeys(tag for arm in arms for tag in arm.tags):
        yield table(["failure", *names], [[tag, *(arm.tags.get(tag, 0) for arm in arms)] for tag in tags])


def _findings(result: Result) -> Iterator[str]:
    if result.decision:
        yield f"Decision: {words.decision(result.decision)}"
    if result.corrected_decision:
        yield f"Corrected decision: {words.decision(result.corrected_decision)}"
    yield from map(correction, result.corrections)
    yield from words.voids(result)
    for name, arm in result.arms.items():
        if arm.waited >= 0.5:
            yield (
                f"{name} waited {arm.waited:.1f} s for its provider, which did not count against its budget."
            )
    yield from (f"warning: {warning}" for warning in result.warnings)


def _footer(result: Result) -> Iterator[str]:
    if any(arm.kind == "control" for arm in result.arms.values()):
        yield "Controls replay a known fix, or nothing. They test the harness, and are no model's result."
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
