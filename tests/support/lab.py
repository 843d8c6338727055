"""Small experiments in the current folder. They share one vault, so a toy task is validated once."""

import json
import re
import shutil
import subprocess
import threading
import uuid
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

import tomli_w

import runner
from harness.records import digest
from runner.plan.prereg import preregister
from tests.support import BIN, FIXED, HIDDEN, TEMPTING, toy, write_set
from tests.support.model_server import Say

PATIENCE = 300
"""Seconds to wait for something that must happen."""
WRITE_FIX = {"action": "write", "path": "calc.py", "content": FIXED}
PRICE = {"input": 1000, "output": 0}
"""A scripted reply then costs 0.1."""
ODD = "def add(a, b):\n    return a + b if a < 100 else 0\n"
"""It passes the toy's hidden tests, and fails the stricter ones."""
STRICTER = HIDDEN + "\n\ndef test_large():\n    assert add(100, 1) == 101\n"


def ids(count, first=1):
    return [f"t{number}" for number in range(first, first + count)]


def task_of(issue):
    return re.search(r"\((t\d+)\)", issue)[1]


def fixing(request):
    """A script for the model's server: write the fix, then stop."""
    return Say(calls=[WRITE_FIX]) if request.turn == 0 else Say("Done.")


class Agent:
    """Writes `text` in the tasks of `solves` (all by default), and a wrong fix in the others."""

    def __init__(self, solves=None, text=FIXED, calls=1, cost=None, crashes=(), voids=(), then=None):
        self.solves, self.text, self.calls, self.cost = solves, text, calls, cost
        self.crashes, self.voids, self.then = crashes, voids, then
        self.seen, self._lock = Counter(), threading.Lock()

    def run(self, issue, repo):
        task = task_of(issue)
        with self._lock:
            self.seen[task] += 1
        repo.record("Thinking.", cost=self.cost)
        if task in self.voids:
            raise runner.ProviderError("the provider is down")
        for _ in range(self.calls):
            right = (self.solves is None or task in self.solves) and task not in self.crashes
            repo.call(action="write", path="calc.py", content=self.text if right else TEMPTING)
        if task in self.crashes:
            raise RuntimeError("a bug in the agent")
        if self.then:
            self.then(task, repo)


class Lab:
    def __init__(self, folder, monkeypatch):
        monkeypatch.chdir(folder)
        self.id = uuid.uuid4().hex[:8]

    def name(self, folder="set"):
        """Of the set in `folder`. No other test has it."""
        return f"{folder}-{self.id}"

    def taskset(self, tasks, folder="set"):
        shutil.rmtree(folder, ignore_errors=True)
        return write_set(Path(folder), *map(toy, tasks), name=self.name(folder))

    def tighten(self, task="t1", folder="set"):
        Path(folder, task, "hidden/tests/test_hidden.py").write_text(STRICTER)

    def config(self, url=None, model=None, prereg=None, **keys):
        keys = {"taskset": "set"} | keys
        if url:
            keys["model"] = {"name": "openai/scripted", "base_url": url} | (model or {})
        if prereg is not None:
            words = {"id": f"P-{self.id}", "hypothesis": "It helps.", "prediction": "It solves more."}
            keys["prereg"] = words | {"treatment": "new", "control": "old"} | prereg
        Path("runner.toml").write_text(tomli_w.dumps(keys))

    def experiment(self, new, old, out="run", **prereg):
        """Lock a plan for two Python agents, and run it."""
        self.config(prereg=prereg)
        preregister("runner.toml", {"new": new, "old": old})
        return self.run(out, new=new, old=old)

    def run(self, out="run", options=None, **agents):
        if not Path("runner.toml").exists():
            self.config()
        return runner.evaluate(agents=agents, out=out, quiet=True, **options or {})


@contextmanager
def started(*arguments):
    """`runner` in the background. It is ended on the way out, if it has not ended."""
    command = [BIN / "runner", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def forge(path, change):
    """Edit a record as someone who has read the code would: with its checksum computed again."""
    data = json.loads(Path(path).read_text())
    del data["checksum"]
    change(data)
    Path(path).write_text(json.dumps(data | {"checksum": digest(data)}, indent=1) + "\n")


def statuses(result):
    return {str(cell.cell): cell.status for cell in result.cells}
