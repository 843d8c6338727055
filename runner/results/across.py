"""Questions put to finished runs: compare two of them, rank their tasks, and size the next experiment."""

import math
from pathlib import Path
from statistics import fmean
from typing import Literal

from harness.errors import InputError, MismatchError
from harness.records import Record, suggest
from runner.plan.prereg import differences
from runner.results import arms
from runner.results.cache import remembered
from runner.results.result import Comparison, Rate, Result
from runner.store import RunFolder


class Compared(Record):
    complete: bool
    left_out: tuple[str, ...]
    """Tasks that only one of the runs has. No figure counts them."""
    arms: dict[str, Rate]
    comparisons: tuple[Comparison, ...]


class TaskRank(Record):
    task: str
    family: str
    solved: int
    scored: int
    rate: float | None
    calls: float | None
    mark: Literal["ceiling", "floor"] | None


class Calibration(Record):
    arms: tuple[str, ...]
    tasks: tuple[TaskRank, ...]
    """Easiest first: by solve rate, then by fewest calls."""


def compare(first: str, second: str) -> Compared:
    """Each is `RUN` or `RUN:ARM`. With no arm named, arms of the same name are paired."""
    (a, a_arm), (b, b_arm) = _pick(first), _pick(second)
    results = remembered(a), remembered(b)
    one, two = (result.provenance for result in results)
    if one.digest != two.digest:
        raise MismatchError(
            f"The runs have different task sets: {one.taskset} ({one.digest[:12]}) and {two.taskset} "
            f"({two.digest[:12]}). If a test was corrected, `runner regrade` the older run."
        )
    if changes := list(differences(one.budget.model_dump(), two.budget.model_dump())):
        raise MismatchError(f"The runs have different budgets: {'; '.join(changes)}. See `runner whatif`.")
    ours, theirs = ([arm] if arm else list(folder.run.plan.arms) for folder, arm in ((a, a_arm), (b, b_arm)))
    names = [(ours[0], theirs[0])] if len(ours) == len(theirs) == 1 else [(n, n) for n in ours if n in theirs]
    if not names:
        raise InputError(
            f"The runs have no arm's name in common. Name them: {a.path}:{ours[0]} {b.path}:{theirs[0]}"
        )
    if a.run.id == b.run.id and names[0][0] == names[0][1]:
        raise InputError(f"Both sides are {a.path}:{names[0][0]}. Name two runs, or two arms as RUN:ARM.")
    here, there = ({cell.task for cell in result.cells} for result in results)
    shared = here & there
    sides = {
        f"{folder.path}:{name}": (
            folder.run.plan.arms[name],
            [cell for cell in result.cells if cell.arm == name and cell.task in shared],
        )
        for index, (folder, result) in enumerate(zip((a, b), results, strict=True))
        for name in (pair[index] for pair in names)
    }
    comparisons = arms.compare([(f"{a.path}:{x}", f"{b.path}:{y}") for x, y in names], sides)
    if not any(found.tasks for found in comparisons):
        raise InputError("The runs have no scored task in common.")
    rates = {name: arms.rate(cells) for name, (_, cells) in sides.items()}
    return Compared(
        complete=not any(rate.void for rate in rates.values()),
        left_out=tuple(sorted(here ^ there)),
        arms=rates,
        comparisons=tuple(comparisons),
    )


def calibrate(result: Result, only: tuple[str, ...] = ()) -> Calibration:
    """The controls say nothing of difficulty, so they count only if there is no other arm."""
    for name in only:
        _need_arm(result.folder, name, list(result.arms))
    names = (
        only
        or tuple(name for name, arm in result.arms.items() if arm.kind != "control")
        or tuple(result.arms)
    )
    ranks = []
    for task, cells in arms.group(
        (c for c in result.cells if c.arm in names), lambda cell: cell.task
    ).items():
        scored = [cell for cell in cells if cell.status != "void"]
        solved = sum(cell.status == "solved" for cell in scored)
        rate = solved / len(scored) if scored else None
        calls = fmean(cell.calls for cell in scored) if scored else None
        mark: Literal["ceiling", "floor"] | None = "ceiling" if rate == 1 else "floor" if rate == 0 else None
        ranks.append(
            TaskRank(
                task=task,
                family=cells[0].family,
                solved=solved,
                scored=len(scored),
                rate=rate,
                calls=calls,
                mark=mark,
            )
        )
    return Calibration(
        arms=names, tasks=tuple(sorted(ranks, key=lambda r: (r.rate is None, -(r.rate or 0), r.calls or 0)))
    )


def pilot(result: Result) -> tuple[float, float, int]:
    """Of a run's main comparison: the mean squared task difference, the difference, and the repeats.

    Where the scored repeats vary, the last is their least common multiple: the finest step of a difference.
    """
    if not result.comparisons:
        raise InputError(f"{result.folder} has one arm. A pilot needs two.")
    plan = result.prereg and result.prereg.plan
    names = (plan.treatment, plan.control) if plan else (result.comparisons[0].a, result.comparisons[0].b)
    a, b = (arms.scores(cell for cell in result.cells if cell.arm == name) for name in names)
    gaps = [a[task].share - b[task].share for task in a.keys() & b.keys()]
    if not any(gaps):
        raise InputError(
            f"{names[0]} and {names[1]} never disagree in {result.folder}. Give --disagreement instead."
        )
    return (
        fmean(gap * gap for gap in gaps),
        abs(fmean(gaps)),
        math.lcm(*(score.scored for score in (*a.values(), *b.values()))),
    )


def _pick(written: str) -> tuple[RunFolder, str | None]:
    run, colon, arm = written.rpartition(":")
    if not colon or Path(written).exists():
        return RunFolder.open(written), None
    folder = RunFolder.open(run)
    _need_arm(folder.path, arm, list(folder.run.plan.arms))
    return folder, arm


def _need_arm(run: Path, name: str, known: list[str]) -> None:
    if name not in known:
        raise InputError(f"{run} has no arm `{name}`. {suggest(name, known)}")
