"""A killed runner and a full disk lose no finished attempt, and pay for none twice."""

import errno
import json
import os
import random
import signal
import subprocess
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import runner
from harness.events import Attempt
from runner.records import Cell
from runner.store import RunFolder
from tests.support import BIN, ROOT, TEMPTING, bwrap_with, cli_json
from tests.support.lab import PATIENCE, WRITE_FIX, contents, ids, started, statuses, task_of
from tests.support.model_server import ModelServer, Say

pytestmark = pytest.mark.slow
KILLS = 30


def odd_tasks_only(request):
    """Its fix names its task, so that each attempt stores a file of its own."""
    task = task_of(request.issue)
    fix = WRITE_FIX["content"] if int(task[1:]) % 2 else TEMPTING
    return Say("Done.") if request.turn else Say(calls=[WRITE_FIX | {"content": f"{fix}# {task}\n"}])


def attempts_begun(server):
    return Counter(task_of(request.issue) for request in server.requests if request.turn == 0)


def unfinished():
    folder = RunFolder.open("run")
    return Counter(cell.task for cell in folder.run.cells() if not folder.cell(cell).attempt)


def test_a_run_that_is_killed_thirty_times_ends_as_an_undisturbed_one(lab):
    """Each life may finish one attempt, and is killed a seeded time after its last reply was asked for.

    The times run from 0.1 ms to 0.5 s, which spans the reply, the saving, the grading and its saving.
    """
    lab.taskset(ids(8))
    seeded, asked, turn = random.Random(4), threading.Event(), threading.Semaphore(0)

    def script(request):
        if request.turn and not turn.acquire(blocking=False):
            server.closing.wait()
        elif request.turn:
            asked.set()
        return odd_tasks_only(request)

    with ModelServer(script) as server:
        lab.config(server.url, repeats=4, jobs=2)
        kept = {}
        for life in range(KILLS):
            asked.clear()
            turn.release()
            with started(*(("resume", "run") if life else ("eval", "--bare", "--out", "run"))) as process:
                assert asked.wait(PATIENCE)
                time.sleep(10 ** seeded.uniform(-4, -0.3))
                process.kill()
                assert process.wait() == -signal.SIGKILL
            now = {path: data for path, data in contents("run/cells").items() if path.suffix == ".json"}
            assert kept.items() <= now.items()
            kept = now
        left = unfinished()
        assert 0 < left.total() < 32

    with ModelServer(odd_tasks_only, server.port) as server:
        assert cli_json("runner", "resume", "run")["complete"]
        assert attempts_begun(server) == left
        undisturbed = runner.evaluate("bare", out="undisturbed", repeats=1)

    result, folder = runner.read("run"), RunFolder.open("run")
    assert {(c.task, c.verdict) for c in result.cells} == {(c.task, c.verdict) for c in undisturbed.cells}
    assert [len(folder.cell(cell).attempts) for cell in folder.run.cells()] == [1] * 32
    assert (result.warnings, runner.verify("run").problems) == ((), ())


def fill(path):
    """Take the room that is free now."""
    with open(path, "wb", buffering=0) as file:
        disk = os.fstatvfs(file.fileno())
        file.write(bytes(disk.f_bavail * disk.f_frsize))


def on_a_disk_of(megabytes, tmp_path, *command):
    """Run a command for which `disk` is a file system of that size."""
    disk = tmp_path / "disk"
    disk.mkdir()
    small = ["--size", str(megabytes << 20), "--tmpfs", disk]
    command = [*bwrap_with(tmp_path, Path(os.environ["FIXSEAL_HOME"])), *small, *command]
    return subprocess.run(command, capture_output=True, text=True, timeout=2 * PATIENCE)


EVAL_THEN_RESUME = """
echo $$ > pid
"$1" eval --bare --out disk/run --json > full.json; echo $? >> statuses
head -c 9M /dev/zero >> disk/filler
"$1" resume disk/run 2> refusal; echo $? >> statuses
rm disk/filler
"$1" resume disk/run; echo $? >> statuses
cp -r disk/run run
"""


def test_a_full_disk_stops_the_run_and_keeps_every_attempt_in_flight(lab, bubblewrap, tmp_path):
    lab.taskset(ids(6))
    full = threading.Event()

    def script(request):
        if (task_of(request.issue), request.turn) == ("t3", 1):
            fill(f"/proc/{int(Path('pid').read_text())}/root{tmp_path}/disk/filler")
            full.set()
        if task_of(request.issue) > "t3":  # or the last cell might start before the disk is full
            assert full.wait(PATIENCE)
        return odd_tasks_only(request)

    with ModelServer(script) as server:
        lab.config(server.url, jobs=2)
        done = on_a_disk_of(8, tmp_path, "sh", "-c", EVAL_THEN_RESUME, "sh", BIN / "runner")
    assert "Traceback" not in done.stderr
    assert Path("statuses").read_text().split() == ["3", "2", "0"], done.stderr
    assert "is full" in json.loads(Path("full.json").read_text())["warnings"][0]
    assert os.strerror(errno.ENOSPC) in Path("refusal").read_text()
    assert attempts_begun(server) == Counter(ids(6))
    assert list(statuses(runner.read("run")).values()) == ["solved", "failed"] * 3
    assert runner.verify("run").problems == ()


def save_on_a_disk_that_keeps_filling():
    """Eight cells end at once, five times, and in between something takes all the room that is free."""
    folder, together = RunFolder(Path("disk/run")), threading.Barrier(8)

    def save(cell):
        together.wait()
        folder.add_attempt(cell, Attempt(stop="finished", tree="0" * 64))

    with folder.writing(reserve=32 << 20), ThreadPoolExecutor(8) as pool:
        for task in ids(5):
            fill(f"disk/filler-{task}")
            list(pool.map(save, [Cell("bare", task, repeat) for repeat in range(8)]))
    print(folder.reserve.touched, len(list(folder.path.rglob("attempt-1.json"))))


def test_cells_that_end_together_or_later_on_a_full_disk_are_all_saved(lab, bubblewrap, tmp_path):
    code = f"import sys; sys.path[0] = {str(ROOT)!r}; from {__name__} import *; "
    code += "save_on_a_disk_that_keeps_filling()"
    done = on_a_disk_of(40, tmp_path, sys.executable, "-c", code)
    assert done.stdout.split() == ["True", "40"], done.stderr
