"""Blow a small run up into a large folder, to measure reports. Its transcripts and verdicts are made up.

python -m tests.runner.report.large SMALL_RUN OUT TASKS
"""

import random
import sys
from pathlib import Path

from harness.events import Attempt, Call, Change, Message, Reply, ToolCall, Usage
from harness.tree import File
from runner.store import RunFolder


def enlarge(small, out, tasks, calls=20, size=1000):
    """Each attempt has `calls` calls, each with an output of `size` characters that no other has."""
    source, folder, chance = RunFolder.open(small), RunFolder(Path(out)), random.Random(0)
    first, old = source.run.cells()[0], source.run
    task, scoring = source.task(first.task), source.cell(first).scorings[0]
    ids = tuple(f"task-{number:04d}" for number in range(tasks))
    info = old.set.model_copy(update={"tasks": dict.fromkeys(ids, old.set.tasks[first.task])})
    path = max(task.repo, key=lambda name: len(task.repo[name].data))
    with folder.writing():
        folder.start(old.model_copy(update={"tasks": ids, "set": info, "registration": None}))
        for id in ids:
            folder.add_task(task.model_copy(update={"id": id}))
        for cell in folder.run.cells():
            files = {path: File(f"# {cell}\n".encode() + task.repo[path].data)}
            events = [event for number in range(calls) for event in _turn(cell, number, chance, size)]
            tree = task.repo.changed(files).digest
            folder.add_attempt(
                cell, Attempt(events=(*events, Change(at=calls, files=files)), stop="finished", tree=tree)
            )
            status, reason = chance.choice([("solved", "passed"), ("failed", "tests_failed")])
            verdict = scoring.graded.verdict.model_copy(update={"status": status, "reason": reason})
            graded = scoring.graded.model_copy(update={"tree": tree, "cell": str(cell), "verdict": verdict})
            folder.add_scoring(cell, scoring.model_copy(update={"graded": graded}))
    return RunFolder.open(out)


def _turn(cell, number, chance, size):
    arguments = {"action": "run", "command": f"python -m pytest -q -k case_{number}"}
    call = ToolCall(id=f"call_{number}", name="repo", arguments=arguments)
    said = Message(role="assistant", text=f"Step {number} of {cell}.", calls=(call,))
    yield Reply(at=number, message=said, usage=Usage(input=1000, output=50), cost=0.001)
    yield Call(
        at=number,
        id=call.id,
        arguments=arguments,
        ok=True,
        status=1,
        output=chance.randbytes(size // 2).hex(),
    )


if __name__ == "__main__":
    enlarge(sys.argv[1], sys.argv[2], int(sys.argv[3]))
