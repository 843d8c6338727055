"""How figures and findings are worded, the same in every report."""

from collections import Counter
from collections.abc import Iterator

from runner.results.metrics import Metrics
from runner.results.result import ArmResult, Comparison, Rate, Result
from runner.stats.decision import Decision
from sealer.vault import is_remote


def percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"


def points(difference: float | None) -> str:
    return "-" if difference is None else f"{difference * 100:+.1f}"


def number(value: float | None) -> str:
    return "-" if value is None else f"{value:.1f}"


def money(amount: float | None) -> str:
    if amount is None:
        return "unknown"
    return f"{amount:.2f}" if amount >= 1 else f"{amount:.6f}".rstrip("0").rstrip(".")


def total_cost(arm: ArmResult) -> str:
    """All that the arm spent, on void attempts too."""
    if arm.cost is None:
        return f"at least {money(arm.spent)}" if arm.spent else "unknown"
    return money(arm.spent)


def metric(name: str, mean: float | None) -> str:
    """A count is shown for each cell, and a yes or no as a share of cells."""
    counted = Metrics.model_fields[name].annotation is int
    return "-" if mean is None else f"{mean:.2f} a cell" if counted else f"{mean:.0%}"


def p_value(p: float | None) -> str:
    return "-" if p is None else "<0.001" if p < 0.001 else f"{p:.3f}"


def count(rate: Rate) -> str:
    return f"{rate.solved}/{rate.solved + rate.failed}"


def limits(rate: Rate) -> str:
    return "-" if rate.low is None or rate.high is None else f"[{rate.low * 100:.1f}, {rate.high * 100:.1f}]"


def gap_limits(comparison: Comparison) -> str:
    return "-" if comparison.low is None else f"[{points(comparison.low)}, {points(comparison.high)}]"


def label(name: str, arm: ArmResult) -> str:
    return f"{name} ({', '.join(arm.marks)})" if arm.marks else name


def decision(found: Decision) -> str:
    batch = f" after batch {found.batch} of {found.batches}" if found.batches > 1 else ""
    return f"{found.outcome or 'No decision'}{batch} ({found.label}). {found.why}"


def voids(result: Result) -> Iterator[str]:
    """What the voids could do to each rate, then their causes."""
    for name, arm in result.arms.items():
        if arm.void:
            total = arm.solved + arm.failed + arm.void
            span = f"{arm.solved}/{total} to {arm.solved + arm.void}/{total}"
            yield f"{name}: {arm.void} void, left out of the rate. With them it would be {span}."
    for cause, times in Counter(cell.reason for cell in result.cells if cell.status == "void").most_common(5):
        yield f"{times} void: {cause}"


def wear(result: Result) -> str:
    """How often the tasks had been used before this run."""
    uses = result.provenance.uses.values()
    if not (used := sum(use.runs > 0 for use in uses)):
        return "The tasks had never been used before in this vault."
    return (
        f"{used} of {len(uses)} tasks had been used before in this vault, in up to "
        f"{max(use.runs for use in uses)} runs ({sum(use.gradings for use in uses)} gradings in all)."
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
    return f"Preregistered as {prereg.plan.id}, locked {prereg.locked} ({prereg.hash[:12]}).{first}"
