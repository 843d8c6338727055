"""How figures and findings are worded, the same in every report."""

from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from typing import TYPE_CHECKING

from harness.events import Stop
from harness.records import several
from harness.tool import Budget
from runner.records import Changed, Correction, Note
from runner.results.metrics import Tag
from runner.results.result import ArmResult, CellResult, Comparison, Rate, Result
from runner.stats.decision import Decision
from runner.stats.intervals import ALPHA
from sealer.vault import is_remote
from sealer.verdict import Flag, Reason

if TYPE_CHECKING:
    from runner.report.history import Entry, Score, Suite

LONG_WAIT = 0.5
"""Seconds that a cell must have waited for its provider, for that to be worth a mention."""
SUITES = "Scores of different suites do not compare."
MARKS = {
    "control": "Controls replay a known fix, or nothing. They test the harness, and are no model's result.",
    "unbudgeted": "An unbudgeted arm hands in patches that were made elsewhere, under no known limit.",
    "unconfined": "An unconfined arm is a Python function, which nothing keeps to the tool.",
    "vote": "A vote makes several attempts at each cell, each with the whole budget.",
}
TAGS: dict[Tag, str] = {
    "tampering": "interfered with the grading",
    "agent_crash": "the agent's own program crashed",
    "refusal": "the model refused",
    "out_of_budget": "stopped by a limit",
    "unusable_patch": "its patch was missing, or did not apply",
    "tool_invocation_failure": "changed nothing, and half its calls or more were errors",
    "no_change": "changed nothing",
    "broken_code": "the tests could not run",
    "constraint_violation": "broke something that had to stay",
    "wrong_root_cause": "left the faulty code alone",
    "incomplete_fix": "a required test still fails",
}
REASONS: dict[Reason, str] = {
    "passed": "Every required test passed",
    "tests_failed": "A required test failed",
    "not_collected": "The tests could not be imported",
    "timeout": "The tests ran out of time",
    "memory": "The tests ran out of memory",
    "crashed": "The tests did not end properly",
    "tampering": "The code interfered with the grading",
    "bad_submission": "The change could not be used",
    "infrastructure": "The grading itself failed",
}
FLAGS: dict[Flag, str] = {
    "unchanged": "Nothing was changed.",
    "edited_tests": "It edited tests, which were restored for grading.",
    "added_tests": "It added tests.",
    "added_hooks": "It added a hook file, which was dropped for grading.",
    "edited_options": "It edited pytest's options, and the original ones were used.",
}
STOPS: dict[Stop, str] = {
    "finished": "ended by itself",
    "calls": "stopped at the limit on calls",
    "time": "stopped at the limit on time",
    "cost": "stopped at the limit on cost",
    "context": "filled its context",
    "refusal": "refused",
    "error": "ended with an error",
}


def when(time: str) -> str:
    return f"{time[:10]} {time[11:16]} UTC"


def percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"


def points(difference: float | None) -> str:
    return "-" if difference is None else f"{difference * 100:+.1f}" if difference else "0.0"


def number(value: float | None) -> str:
    return "-" if value is None else f"{value:.1f}"


def money(amount: float | None) -> str:
    if amount is None:
        return "unknown"
    return f"{amount:.2f}" if amount >= 1 else f"{Decimal(f'{amount:.4g}'):f}"


def total_cost(*arms: ArmResult) -> str:
    """All that the arms spent, on void attempts too."""
    spent = sum(arm.spent for arm in arms)
    if any(arm.cost is None for arm in arms):
        return f"at least {money(spent)}" if spent else "unknown"
    return money(spent)


def p_value(p: float | None) -> str:
    return "-" if p is None else "<0.001" if p < 0.001 else f"{p:.3f}"


def count(rate: Rate) -> str:
    return f"{rate.solved}/{rate.solved + rate.failed}"


def span(low: float | None, high: float | None) -> str:
    return "-" if low is None or high is None else f"[{low * 100:.1f}, {high * 100:.1f}]"


def limits(rate: Rate) -> str:
    return span(rate.low, rate.high)


def gap_limits(comparison: Comparison) -> str:
    return "-" if comparison.low is None else f"[{points(comparison.low)}, {points(comparison.high)}]"


def label(name: str, arm: ArmResult) -> str:
    return f"{name} ({', '.join(arm.marks)})" if arm.marks else name


def marks(result: Result) -> list[str]:
    """What the marks of a run's arms mean."""
    return list(dict.fromkeys(MARKS[mark.split()[0]] for arm in result.arms.values() for mark in arm.marks))


def pair_marks(comparison: Comparison) -> str:
    both = [mark.rpartition(": ")[2] for mark in comparison.marks] == ["control"] * 2
    return "controls" if both else "; ".join(comparison.marks)


def budget(limit: Budget) -> str:
    cost = f", a cost of {money(limit.cost)}" if limit.cost else ""
    return f"{several(limit.calls, 'call')}{cost} and {limit.seconds:g} s"


def outcome(found: Decision) -> str:
    batch = f" after batch {found.batch} of {found.batches}" if found.batches > 1 else ""
    return f"{found.outcome or 'No decision'}{batch} ({found.label})"


def decision(found: Decision) -> str:
    return f"{outcome(found)}. {found.why}"


def voids(result: Result) -> Iterator[str]:
    """What the voids could do to each rate, then their causes."""
    for name, arm in result.arms.items():
        if arm.void:
            total = arm.solved + arm.failed + arm.void
            ends = f"{arm.solved}/{total} to {arm.solved + arm.void}/{total}"
            yield f"{name}: {arm.void} void, left out of the rate. With them it would be {ends}."
    for cause, times in Counter(cell.reason for cell in result.cells if cell.status == "void").most_common(5):
        yield f"{times} void: {cause}"


def wear(result: Result) -> str:
    """How often the tasks had been used before this run."""
    uses = result.provenance.uses.values()
    if not (used := sum(use.runs > 0 for use in uses)):
        return "The tasks had never been used before in this vault."
    runs, gradings = max(use.runs for use in uses), sum(use.gradings for use in uses)
    return (
        f"{used} of {several(len(uses), 'task')} had been used before in this vault, "
        f"in {'up to ' * (runs > 1)}{several(runs, 'run')} ({several(gradings, 'grading')} in all)."
    )


def places(result: Result) -> str:
    found = result.provenance
    vault = (
        f"on the sealed host {found.vault}" if is_remote(found.vault) else "on this machine, by a local vault"
    )
    return (
        f"Attempts ran in {found.sandbox}, on Python {found.runtime.python}. "
        f"Grading ran in {found.grading_sandbox}, {vault}."
    )


def standing(result: Result) -> str:
    if not (prereg := result.prereg):
        return "Exploratory: no plan was preregistered, so there is no decision."
    first = " The plan was locked before the task set existed." if prereg.came_first else ""
    return f"Preregistered as {prereg.plan.id}, locked {when(prereg.locked)} ({prereg.hash[:12]}).{first}"


def amendments(result: Result) -> Iterator[str]:
    for earlier in result.prereg.amended if result.prereg else ():
        yield f"The plan as locked {when(earlier.time)} was amended: {'; '.join(earlier.changes)}"


def correction(found: Correction) -> str:
    dropped = f" Dropped from every arm: {', '.join(found.dropped)}." if found.dropped else ""
    changed = several(len(found.changed), "verdict")
    return f"Corrected {when(found.time)} ({found.reason}).{dropped} {changed} changed."


def change(found: Changed) -> str:
    return f"{found.cell}: {found.before} -> {found.after} ({found.reason})"


def note(found: Note) -> str:
    marked = f"Marked {found.baseline} as the baseline." if found.baseline else ""
    return " ".join(filter(None, [f"{found.time[:10]}:", marked, found.text]))


def status(cell: CellResult) -> str:
    return "pending" if cell.pending else cell.status


def verdict(cell: CellResult) -> str:
    if not (found := cell.verdict):
        return f"No verdict: {cell.reason}"
    said = [f"{REASONS[found.reason]} ({found.passed} of {found.required} passed)."]
    said += [FLAGS[flag] for flag in found.flags]
    if cell.original_status != cell.status:
        said.append(f"Before a correction it was {cell.original_status}.")
    return " ".join(said)


def effort(cell: CellResult) -> list[str]:
    if not cell.attempted:
        return []
    facts = [
        STOPS[cell.stop] if cell.status != "void" else "",
        several(cell.calls, "call"),
        f"{cell.seconds:.1f} s",
        f"waited {cell.waited:.1f} s" if cell.waited >= LONG_WAIT else "",
        several(cell.usage.input + cell.usage.output, "token") if cell.usage else "",
        f"cost {money(cell.cost)}" if cell.cost else "",
        f"cards fired: {', '.join(cell.cards)}" if cell.cards else "",
        f"tag: {cell.tag}" if cell.tag else "",
    ]
    return [fact for fact in facts if fact]


def answer(result: Result) -> str:
    """The first sentence of a report. It claims a difference only when the interval and the test agree."""
    arms, pair = result.arms, result.main_comparison
    if void := sum(arm.void for arm in arms.values()):
        return f"No answer yet: there is no verdict for {void:,} of {several(len(result.cells), 'cell')}."
    if all(arm.kind == "control" for arm in arms.values()):
        sound = all((arm.failed if name == "reference" else arm.solved) == 0 for name, arm in arms.items())
        return (
            "The controls came out as they should." if sound else "A control did not come out as it should."
        )
    if not pair:
        arm = arms[result.subject]
        cells = several(arm.solved + arm.failed, "cell")
        return f"{label(result.subject, arm)} solved {arm.solved:,} of {cells}."
    a, b = label(pair.a, arms[pair.a]), label(pair.b, arms[pair.b])
    p = pair.p if result.prereg else pair.p_holm
    tested = p is not None and p <= ALPHA
    more, fewer = tested and (pair.low or 0) > 0, tested and (pair.high or 0) < 0
    if result.prereg and (found := result.corrected_decision or result.decision):
        plan, kept = result.prereg.plan, found.outcome == "KEEP"
        if found.outcome in (None, "CONTINUE"):
            return f"No answer yet on {a} against {b}."
        if kept and plan.rule == "cheaper":
            margin = f"{(plan.margin or 0) * 100:g} points"
            return f"{a} saved {plan.measure} against {b}, within a margin of {margin} on the rate."
        if plan.rule == "better" or found.batches > 1:  # the decision pools batches, and this run is one
            more, fewer = kept and plan.rule == "better", found.label == "harm shown"
        if kept and not more:
            return f"{a} led {b} by the {several(plan.wins or 0, 'cell')} that the plan asked for."
    if more or fewer:
        return f"{a} fixed {'more' if more else 'fewer'} bugs than {b}."
    return f"This run does not show that {a} fixes more bugs than {b}, or fewer."


def evidence(result: Result) -> str:
    """The figures behind the answer."""
    pair, tasks = result.main_comparison, several(len({cell.task for cell in result.cells}), "task")
    names = (pair.a, pair.b) if pair else tuple(result.arms)
    scores = [
        f"{name} solved {count(arm)} ({percent(arm.rate)})"
        for name in names
        if (arm := result.arms[name]).rate is not None
    ]
    if not scores:
        return f"Nothing has been scored on the {tasks} of {result.provenance.taskset}."
    listed = " and ".join(filter(None, [", ".join(scores[:-1]), scores[-1]]))
    pooled = result.decision and result.decision.batch > 1
    start = "So far, on" if not result.complete else "In this batch alone, on" if pooled else "On"
    said = f"{start} {tasks} of {result.provenance.taskset}, {listed}."
    if pair and pair.tasks:
        adjusted = len(result.comparisons) > 1 and not result.prereg
        test = f"Holm p = {p_value(pair.p_holm)}" if adjusted else f"exact p = {p_value(pair.p)}"
        test = test.replace("= <", "< ")
        said += (
            f" The difference is {points(pair.difference)} points, 95% interval {gap_limits(pair)}, {test}."
        )
    elif len(names) == 1:
        said += f" The 95% interval is {limits(result.arms[names[0]])}."
    return said


def score(name: str, rate: Rate) -> str:
    return f"{name} at {percent(rate.rate)} {limits(rate)}"


def whose(found: "Score", entry: "Entry") -> str:
    return found.label if found.number == entry.number else f"{found.label} of #{found.number}"


def latest(suite: "Suite") -> str:
    if (found := suite.latest).rate is None:
        return f"Nothing has been scored on {suite.name} yet."
    partly = f", with {several(found.void, 'void')}" if found.void else ""
    return f"The latest score on {suite.name} is {percent(found.rate)}, by {found.label}{partly}."


def baseline(suite: "Suite") -> str:
    now, base = suite.latest, suite.baseline
    said = f"That is {count(now)} in run #{now.number}, 95% interval {limits(now)}. " * (now.rate is not None)
    if not base:
        return f"{said}There is no baseline yet. Mark one with: runner note RUN --baseline"
    other = " Its tasks or its budget differ, so the two do not compare." * (base.terms != now.terms)
    return f"{said}The baseline is {score(base.label, base)}, from run #{base.number}.{other}"
