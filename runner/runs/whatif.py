"""What a run would have scored under another limit, with each agent's behaviour held as it was."""

import math
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import Literal, NamedTuple

from harness.errors import InputError
from harness.events import Attempt, Call, Change, Reply
from harness.records import Record, parse
from harness.tool import Budget
from harness.tree import Tree
from runner.plan.config import Options
from runner.records import Cell
from runner.runs.executors import DEFAULT_JOBS
from runner.runs.schedule import ask_verdict
from runner.runs.session import progress
from runner.store import RunFolder
from sealer.vault import existing, open_vault
from sealer.verdict import Status

ASSUMPTION = "Each agent is held to what it did. Told of the other limit, it might have worked otherwise."


class WhatIfCell(Record):
    arm: str
    task: str
    repeat: int
    status: Literal["solved", "failed", "undetermined"]
    was: str
    why: str


class WhatIfArm(Record):
    solved: int
    failed: int
    undetermined: int
    was_solved: int
    bounds: tuple[float, float]
    """The rate if every undetermined cell failed, and if every one was solved."""


class WhatIf(Record):
    budget: Budget
    complete: bool
    """The run itself has no void."""
    assumption: str = ASSUMPTION
    arms: dict[str, WhatIfArm]
    cells: tuple[WhatIfCell, ...]


class Cut(NamedTuple):
    """`tree` is what would have been graded; None if the record cannot say."""

    tree: Tree | None
    why: str


def whatif(
    run: str | Path = "latest",
    calls: int | None = None,
    seconds: float | None = None,
    cost: float | None = None,
    vault: str | None = None,
    quiet: bool = False,
) -> WhatIf:
    """A limit that is not given stays in force. Gradings go into the ledger, and the run is not changed."""
    folder = RunFolder.open(run)
    given = {
        key: value
        for key, value in (("calls", calls), ("seconds", seconds), ("cost", cost))
        if value is not None
    }
    if not given:
        raise InputError("Give the limit to try: --calls, --seconds or --cost.")
    old, state = folder.run.plan.budget, folder.state()
    new = parse(Budget, dict(old) | given, "the limits")
    found, waiting = {}, dict[tuple[str, str], tuple[Tree, list[Cell]]]()
    for cell in sorted(cell for cell in folder.run.cells() if cell.task not in state.dropped):
        records, kind = folder.cell(cell), folder.run.plan.arms[cell.arm].agent.kind
        if not (records.attempt and (gradings := records.gradings(state.corrections))):
            found[cell] = _answer(cell, "void", "void", "the cell is void")
            continue
        was = gradings[-1].verdict.status
        tree, why = _cut_cell(kind, records.attempt, folder.task(cell.task).repo, old, new)
        found[cell] = _answer(cell, "void" if tree is None else was, was, why)
        if tree is not None and tree.digest != records.attempt.tree:
            waiting.setdefault((cell.task, tree.digest), (tree, []))[1].append(cell)
    if waiting:  # many questions need no grading, and the vault may be far away
        with progress(Options(quiet=quiet), "grading") as advance:
            for done, (alike, status) in enumerate(_grade(folder, vault, list(waiting.values())), 1):
                advance(done, len(waiting))
                for cell in alike:
                    why = "its grading was void: ask again" if status == "void" else found[cell].why
                    found[cell] = _answer(cell, status, found[cell].was, why)
    cells = tuple(found.values())
    return WhatIf(
        budget=new,
        complete=all(cell.was != "void" for cell in cells),
        arms={arm: _total([c for c in cells if c.arm == arm]) for arm in folder.run.plan.arms},
        cells=cells,
    )


def _answer(cell: Cell, status: Status, was: str, why: str) -> WhatIfCell:
    return WhatIfCell(
        **cell._asdict(), status="undetermined" if status == "void" else status, was=was, why=why
    )


def _grade(
    folder: RunFolder, address: str | None, trees: list[tuple[Tree, list[Cell]]]
) -> Iterator[tuple[list[Cell], Status]]:
    """Cells of one task often stood at the same tree. It is graded once, in the name of the first."""
    own, ref = folder.run.options, folder.state().set.ref

    def grade(tree: Tree, cells: list[Cell]) -> tuple[list[Cell], Status]:
        return cells, ask_verdict(folder, vault, ref, cells[0], tree, "whatif").verdict.status

    with (
        closing(open_vault(existing(address or own.vault), own.sandbox)) as vault,
        ThreadPoolExecutor(DEFAULT_JOBS) as pool,
    ):
        yield from pool.map(grade, *zip(*trees, strict=True))


def _cut_cell(kind: str, attempt: Attempt, repo: Tree, old: Budget, new: Budget) -> Cut:
    if kind == "control":  # it is free
        new = new.model_copy(update={"cost": old.cost})
    if kind == "predictions" and (new.calls < old.calls or new.seconds < old.seconds or _cheaper(old, new)):
        return Cut(None, "the patch was made elsewhere, under no known budget")
    ballots = [attempt.model_copy(update={"others": ()}), *attempt.others]
    cuts = [cut(ballot, repo, old, new) for ballot in ballots]
    if attempt.others and any(c.tree != b.final(repo) for c, b in zip(cuts, ballots, strict=True)):
        return Cut(None, "the vote would have had other attempts to choose from")
    return cuts[0]


def cut(attempt: Attempt, repo: Tree, old: Budget, new: Budget) -> Cut:
    """Replay an attempt's log under other limits."""
    cap = new.cost or math.inf
    # An outside agent tells its cost when it ends. That settles the matter only if all of it fits.
    untimed = attempt.cost is None or (attempt.cost > cap and any(r.afterwards for r in attempt.replies))
    if _cheaper(old, new) and untimed and any(isinstance(event, Change) for event in attempt.events):
        return Cut(None, "the record does not say what had been spent at each step")
    calls, spent, tree = 0, 0.0, repo
    for event, after in attempt.history(repo):
        calls += isinstance(event, Call)
        spent += (event.cost or 0) if isinstance(event, Reply) else 0
        if calls > new.calls:
            return Cut(tree, f"graded as it stood after call {new.calls}")
        if isinstance(event, Call | Reply) and old.seconds > new.seconds < event.at:
            return Cut(tree, f"graded as it stood at {new.seconds:g} s")
        if spent > cap:
            return Cut(tree, f"graded as it stood when the cost passed {cap:g}")
        tree = after
    looser = {"calls": new.calls > old.calls, "time": new.seconds > old.seconds, "cost": _cheaper(new, old)}
    # With no call or no time left, more of something else would not have changed the tree,
    # unless the clock cut off the last command.
    halved = attempt.stop == "time" and any(call.at >= old.seconds for call in attempt.calls[-1:])
    if looser.get(attempt.stop) and (halved or (calls < new.calls and attempt.seconds < new.seconds)):
        return Cut(None, f"it was cut short ({attempt.stop}), and would have gone on")
    return Cut(tree, "it ends as it did")


def _cheaper(old: Budget, new: Budget) -> bool:
    return (new.cost or math.inf) < (old.cost or math.inf)


def _total(cells: list[WhatIfCell]) -> WhatIfArm:
    solved, failed, open = (
        sum(c.status == status for c in cells) for status in ("solved", "failed", "undetermined")
    )
    bounds = solved / len(cells), (solved + open) / len(cells)
    return WhatIfArm(
        solved=solved,
        failed=failed,
        undetermined=open,
        was_solved=sum(c.was == "solved" for c in cells),
        bounds=bounds,
    )
