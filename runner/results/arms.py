"""From cells to the figures of arms and of their differences."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from statistics import fmean
from typing import Any

from harness.events import Usage
from runner.plan.arm import Arm
from runner.results.metrics import Metrics
from runner.results.result import ArmResult, CellResult, Comparison, Rate
from runner.stats import intervals
from runner.stats.decision import Batch, Rule, Side
from runner.stats.intervals import Score


def group(cells: Iterable[CellResult], key: Callable[[CellResult], str]) -> dict[str, list[CellResult]]:
    groups = defaultdict(list)
    for cell in cells:
        groups[key(cell)].append(cell)
    return dict(groups)


def scored_by_task(cells: Iterable[CellResult]) -> dict[str, list[CellResult]]:
    return group((cell for cell in cells if cell.status != "void"), lambda cell: cell.task)


def scores(cells: Iterable[CellResult]) -> dict[str, Score]:
    """By task. Voids are left out."""
    return {task: Score(_count(own, "solved"), len(own)) for task, own in scored_by_task(cells).items()}


def rate(cells: Sequence[CellResult]) -> Rate:
    known = list(scores(cells).values())
    value, low, high = intervals.rate(known) if known else (None, None, None)
    return Rate(**{s: _count(cells, s) for s in ("solved", "failed", "void")}, rate=value, low=low, high=high)


def arm_result(
    arm: Arm, cells: Sequence[CellResult], served_by: Iterable[str], predicted: float | None
) -> ArmResult:
    overall, known = rate(cells), list(scores(cells).values())
    scored = [cell for cell in cells if cell.status != "void"]
    usages = [cell.usage for cell in cells if cell.usage]
    ks = range(1, min(arm.repeats, 100) + 1)
    return ArmResult(
        **dict(overall),
        kind=arm.agent.kind,
        model=arm.model and arm.model.name,
        served_by=tuple(sorted(served_by)),
        marks=arm.marks,
        cards=tuple(card.name for card in arm.cards),
        repeats=arm.repeats,
        predicted=predicted,
        bounds=(overall.solved / len(cells), (overall.solved + overall.void) / len(cells)),
        same_tasks_again=intervals.wilson(overall.solved / len(scored), len(scored))[1:] if scored else None,
        pass_at={k: chance for k in ks if (chance := intervals.pass_at(known, k)) is not None},
        pass_all={k: chance for k in ks if (chance := intervals.pass_all(known, k)) is not None},
        families={name: rate(own) for name, own in sorted(group(cells, lambda cell: cell.family).items())},
        calls=_mean([cell.calls for cell in scored]),
        seconds=_mean([cell.seconds for cell in scored]),
        cost=_mean([cell.cost for cell in scored]),
        waited=sum(cell.waited for cell in cells),
        spent=sum(cell.spent for cell in cells),
        usage=Usage.total(usages) if usages else None,
        metrics={
            name: _mean(
                [value for cell in scored if (value := getattr(cell.metrics, name, None)) is not None]
            )
            for name in Metrics.model_fields
        },
        tags=dict(Counter(cell.tag for cell in scored if cell.tag).most_common()),
    )


def compare(
    pairs: Sequence[tuple[str, str]], arms: Mapping[str, tuple[Arm, Sequence[CellResult]]]
) -> list[Comparison]:
    """Holm's adjustment covers all the pairs."""
    by_arm = {name: scores(cells) for name, (_, cells) in arms.items()}
    found: list[dict[str, Any]] = []
    for a, b in pairs:
        tasks = sorted(by_arm[a].keys() & by_arm[b].keys())
        marks = tuple(f"{name}: {mark}" for name in (a, b) for mark in arms[name][0].marks)
        found.append({"a": a, "b": b, "tasks": len(tasks), "marks": marks})
        if tasks:
            first, second = ([by_arm[name][task] for task in tasks] for name in (a, b))
            gaps = {task: x.share - y.share for task, x, y in zip(tasks, first, second, strict=True)}
            found[-1] |= dict(
                zip(("difference", "low", "high"), intervals.difference(first, second), strict=True)
            )
            found[-1] |= {
                "p": intervals.exact_p(first, second),
                "won": tuple(task for task, gap in gaps.items() if gap > 0),
                "lost": tuple(task for task, gap in gaps.items() if gap < 0),
            }
    tested = [keys for keys in found if "p" in keys]
    for keys, adjusted in zip(tested, intervals.holm([keys["p"] for keys in tested]), strict=True):
        keys["p_holm"] = adjusted
    return [Comparison(**keys) for keys in found]


def paired(rule: Rule, treatment: Iterable[CellResult], control: Iterable[CellResult]) -> Batch:
    """What a decision reads of a run with no voids."""
    field = {"calls": "calls", "cost": "cost", "time": "seconds", None: "calls"}[rule.measure]

    def side(cells: list[CellResult]) -> Side:
        crashed = sum(cell.status == "failed" and cell.stop == "error" for cell in cells)
        return Side(
            _count(cells, "solved"), len(cells), crashed, _mean([getattr(cell, field) for cell in cells])
        )

    first, second = scored_by_task(treatment), scored_by_task(control)
    return [(side(first[task]), side(second[task])) for task in sorted(first)]


def _count(cells: Iterable[CellResult], status: str) -> int:
    return sum(cell.status == status for cell in cells)


def _mean(values: Sequence[float | None]) -> float | None:
    """None if any value is unknown. An unknown is never averaged as 0."""
    known = [value for value in values if value is not None]
    return fmean(known) if known and len(known) == len(values) else None
