"""A result's tables, the same in the terminal, in Markdown and on the page."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from harness.records import several
from runner.report import words
from runner.results.metrics import Metrics
from runner.results.result import CellResult, Comparison, Result

if TYPE_CHECKING:
    from runner.report.history import Suite

_KS = (2, 3, 4, 5, 10, 20, 50, 100)


class Table(NamedTuple):
    title: str
    headings: Sequence[str]
    rows: Sequence[Sequence[object]]
    note: str = ""


def of_columns(title: str, columns: Mapping[str, Sequence[object]]) -> Table:
    """A column with nothing in it is left out."""
    shown = {heading: cells for heading, cells in columns.items() if any(cell != "" for cell in cells)}
    return Table(title, list(shown), list(zip(*shown.values(), strict=True)))


def arms(result: Result) -> Table:
    found = list(result.arms.values())
    columns: dict[str, Sequence[object]] = {
        "arm": _labels(result),
        "solved": [words.count(arm) for arm in found],
        "rate": [words.percent(arm.rate) for arm in found],
        "95% Wilson": [words.limits(arm) for arm in found],
        "predicted": ["" if arm.predicted is None else words.percent(arm.predicted) for arm in found],
        "void": [arm.void or "" for arm in found],
        "calls/cell": [words.number(arm.calls) for arm in found],
        "s/cell": [words.number(arm.seconds) for arm in found],
        "tokens": [f"{arm.usage.input + arm.usage.output:,}" if arm.usage else "" for arm in found],
        "cost": [words.total_cost(arm) for arm in found],
    }
    return of_columns("Arms", columns)


def comparisons(found: Sequence[Comparison]) -> Table:
    columns = {
        "difference": [f"{c.a} - {c.b}" for c in found],
        "points": [words.points(c.difference) for c in found],
        "95% Newcombe": [words.gap_limits(c) for c in found],
        "exact p": [words.p_value(c.p) for c in found],
        "Holm p": [words.p_value(c.p_holm) for c in found] if len(found) > 1 else [],
        "note": [words.pair_marks(c) for c in found],
    }
    return of_columns("Differences", columns)


def costs(result: Result) -> Table:
    found = list(result.arms.values())
    rows = [
        ["calls per cell", *(words.number(arm.calls) for arm in found)],
        ["time per cell", *("-" if arm.seconds is None else f"{arm.seconds:.1f} s" for arm in found)],
        ["cost per cell", *(words.money(arm.cost) for arm in found)],
        ["cost in all", *map(words.total_cost, found)],
    ]
    if any(arm.usage for arm in found):
        for name, key in (
            ("input tokens", "input"),
            ("of which cached", "cached"),
            ("output tokens", "output"),
        ):
            rows.append([name, *(f"{getattr(arm.usage, key):,}" if arm.usage else "-" for arm in found)])
        rows.append(["waiting for the provider", *(f"{arm.waited:.1f} s" for arm in found)])
    note = (
        f"Each attempt had {words.budget(result.provenance.budget)}. "
        "Cost is in the currency of the model's price, and the total includes void attempts."
    )
    return Table("Cost and time", ["spent", *_labels(result)], rows, note)


def details(result: Result) -> list[Table]:
    """Those that have something to say."""
    makers = (_process, _families, _repeats, _failures, _cards)
    return [found for make in makers if (found := make(result)).rows]


def provenance(result: Result) -> dict[str, str]:
    found, prereg = result.provenance, result.prereg
    facts = {
        "Run": f"{result.run}, started {words.when(result.created)}",
        "Task set": f"{found.taskset}, of the suite {found.suite}",
        "Set digest": found.digest,
        "Plan digest": found.plan_digest,
        "Lock": prereg.hash if prereg else "none",
        "Ledger": f"the run is entry {found.ledger_entry}"
        + (f", and its lock is entry {prereg.ledger_entry}" if prereg and prereg.ledger_entry else ""),
        "Earlier uses": words.wear(result),
        "Sandbox": words.places(result),
        "Requirements": ", ".join(found.runtime.requirements),
        "Commit": f"{found.commit.sha}{'' if found.commit.clean else ', with changes'}"
        if found.commit
        else "",
        "Software": f"fixseal {found.fixseal}, metric rules {found.metric_rules}",
    }
    for name, arm in result.arms.items():
        served = f"served as {', '.join(arm.served_by)}" if arm.served_by else ""
        facts[f"Model of {name}"] = ", ".join(filter(None, [arm.model, served]))
    return {name: fact for name, fact in facts.items() if fact}


def cells(found: Sequence[CellResult]) -> Table:
    columns: dict[str, Sequence[object]] = {
        "cell": [str(cell.cell) for cell in found],
        "status": [words.status(cell) for cell in found],
        "stop": [cell.stop if cell.attempted else "" for cell in found],
        "calls": [str(cell.calls) if cell.attempted else "" for cell in found],
        "tag": [cell.tag or "" for cell in found],
    }
    return of_columns("Cells", columns)


def runs(suite: "Suite") -> Table:
    entries, base = suite.entries, suite.baseline
    decisions = [entry.corrected_decision or entry.decision for entry in entries]
    sets = [entry.after.taskset for entry in entries]
    remarks = [
        [
            f"baseline: {base.arm}" if base and base.number == entry.number else "",
            "" if entry.complete else "incomplete",
            *(f"corrected {found.time[:10]}" for found in entry.corrections[-1:]),
        ]
        for entry in entries
    ]
    columns = {
        "#": [str(entry.number) for entry in entries],
        "rate": [f"{words.percent(entry.after.rate)} {words.limits(entry.after)}" for entry in entries],
        "arm": [entry.after.label for entry in entries],
        "before": [
            f"{words.percent(e.before.rate)} {words.whose(e.before, e)}" if e.before else "" for e in entries
        ],
        "decision": [(found.outcome or "none") if found else "" for found in decisions],
        "cost": [entry.cost for entry in entries],
        "set": sets if len(set(sets)) > 1 else [],
        "date": [entry.created[:10] for entry in entries],
        "run": [entry.folder.name for entry in entries],
        "note": [", ".join(filter(None, own)) for own in remarks],
    }
    return of_columns(f"The runs of {suite.name}", columns)


def _labels(result: Result) -> list[str]:
    return [words.label(name, arm) for name, arm in result.arms.items()]


def _families(result: Result) -> Table:
    rows = []
    for family in result.arms[result.subject].families:
        rates = (arm.families[family] for arm in result.arms.values())
        rows.append([family, *(f"{words.count(rate)} {words.limits(rate)}" for rate in rates)])
    return Table(
        "By family", ["family", *_labels(result)], rows, "Cells solved, and the 95% interval in percent."
    )


def _repeats(result: Result) -> Table:
    found = list(result.arms.values())
    ks = sorted({k for arm in found for k in arm.pass_at if k > 1 and (k in _KS or k == arm.repeats)})
    rows = [
        *([f"pass@{k}", *(words.percent(arm.pass_at.get(k)) for arm in found)] for k in ks),
        *([f"pass^{k}", *(words.percent(arm.pass_all.get(k)) for arm in found)] for k in ks),
        [
            "these same tasks, run again",
            *(words.span(*arm.same_tasks_again or (None, None)) for arm in found),
        ],
    ]
    note = "pass@k: one of k repeats or more solves a task. pass^k: all of them do. "
    note += "The last row is a 95% interval over cells, which says nothing of other tasks."
    return Table("Repeats", ["repeats", *_labels(result)], rows if ks else [], note)


def _cards(result: Result) -> Table:
    begun = {(cell.arm, cell.task): cell.cards for cell in result.cells if cell.attempted}
    tasks = Counter(arm for arm, _ in begun)
    fired = Counter((arm, card) for (arm, _), cards in begun.items() for card in cards)
    rows = [
        [card, name, f"{fired[name, card]} of {several(tasks[name], 'task')}"]
        for name, arm in result.arms.items()
        for card in arm.cards
    ]
    return Table("Cards", ["card", "arm", "fired on"], rows, "A card can matter only where it fired.")


def _process(result: Result) -> Table:
    """A count is a mean over cells, and a yes or no is a share of them."""
    rows = []
    for key, field in Metrics.model_fields.items():
        unit, form = (" per cell", ".2f") if field.annotation is int else ("", ".0%")
        means = [arm.metrics[key] for arm in result.arms.values()]
        if any(mean is not None for mean in means):
            rows.append([key.replace("_", " ") + unit, *("-" if m is None else f"{m:{form}}" for m in means)])
    note = (
        "Read from the transcripts by fixed rules, over the cells where each is known. None changes a score."
    )
    return Table("Process", ["process", *_labels(result)], rows, note)


def _failures(result: Result) -> Table:
    found = list(result.arms.values())
    tags = [tag for tag in words.TAGS if any(tag in arm.tags for arm in found)]
    rows = [[f"{tag} ({words.TAGS[tag]})", *(arm.tags.get(tag, 0) for arm in found)] for tag in tags]
    return Table("Failures", ["failure", *_labels(result)], rows, "Each failed cell has one tag.")
