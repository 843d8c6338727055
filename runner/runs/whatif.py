"""What a run would have scored under another limit, with each agent's behaviour held as it was."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import Literal, NamedTuple

from harness.errors import InputError
from harness.events import Attempt, Call, Reply
from harness.records import Record, parse
from harness.tool import Budget
from harness.tree import Tree
from runner.records import Cell
from runner.runs.executors import DEFAULT_JOBS
from runner.runs.schedule import ask_verdict
from runner.store import RunFolder
from sealer.vault import open_vault

ASSUMPTION = (
    "Each agent is held to what it did. "
    "One that had been told of the other limit might have worked otherwise."
)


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
    own = folder.run.options

    def judge(cell: Cell) -> WhatIfCell:
        records, kind = folder.cell(cell), folder.run.plan.arms[cell.arm].agent.kind
        gradings = records.gradings(state.corrections)
        if not (records.attempt and gradings):
            return WhatIfCell(**cell._asdict(), status="undetermined", was="void", why="the cell is void")
        was, repo = gradings[-1].verdict.status, folder.task(cell.task).repo
        limits = new.model_copy(update={"cost": old.cost}) if kind == "control" else new  # a control is free
        ballots = [records.attempt.model_copy(update={"others": ()}), *records.attempt.others]
        tree, why = cut(ballots[0], repo, old, limits)
        if kind == "predictions":
            tree, why = None, "the patch was made elsewhere, under no known budget"
        elif records.attempt.others and any(cut(b, repo, old, limits).tree != b.final(repo) for b in ballots):
            tree, why = None, "the vote would have had other attempts to choose from"
        status = "undetermined" if tree is None else was
        if tree is not None and tree.digest != records.attempt.tree:
            status = ask_verdict(folder, opened, state.set.ref, cell, tree, "whatif").verdict.status
        return WhatIfCell(**cell._asdict(), status=status, was=was, why=why)

    with (
        closing(open_vault(vault or own.vault, own.sandbox)) as opened,
        ThreadPoolExecutor(DEFAULT_JOBS) as pool,
    ):
        cells = tuple(
            pool.map(judge, sorted(cell for cell in folder.run.cells() if cell.task not in state.dropped))
        )
    return WhatIf(
        budget=new,
        arms={arm: _total([c for c in cells if c.arm == arm]) for arm in folder.run.plan.arms},
        cells=cells,
    )


def cut(attempt: Attempt, repo: Tree, old: Budget, new: Budget) -> Cut:
    """Replay an attempt's log under other limits."""
    cost_cap = new.cost if new.cost != old.cost else None
    late = any(reply.afterwards for reply in attempt.replies)
    if cost_cap and (attempt.cost is None or (late and attempt.cost > cost_cap)):
        return Cut(None, "the record does not say what had been spent at each step")
    calls, spent, tree = 0, 0.0, repo
    for event, after in attempt.history(repo):
        calls += isinstance(event, Call)
        spent += (event.cost or 0) if isinstance(event, Reply) else 0
        if calls > new.calls:
            return Cut(tree, f"graded as it stood after call {new.calls}")
        if isinstance(event, Call | Reply) and old.seconds > new.seconds < event.at:
            return Cut(tree, f"graded as it stood at {new.seconds:g} s")
        if new.cost and spent > new.cost:
            return Cut(tree, f"graded as it stood when the cost passed {new.cost:g}")
        tree = after
    looser = {
        "calls": new.calls > old.calls,
        "time": new.seconds > old.seconds,
        "cost": (new.cost or 0) > (old.cost or 0),
    }
    # With no call or no time left, more of something else would not have changed the tree.
    if looser.get(attempt.stop) and calls < new.calls and attempt.seconds < new.seconds:
        return Cut(None, f"it was cut short ({attempt.stop}), and would have gone on")
    return Cut(tree, "it ends as it did")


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
