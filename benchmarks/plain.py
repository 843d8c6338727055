"""The baseline: the same steps as plain subprocesses. It has no sandbox, no model server and no record."""

import functools
import os
import shutil
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks import cell
from harness.sandbox import runtime
from harness.sandbox.box import CORES


@functools.cache
def environment():
    """The sandbox's own precompiled pytest, so that neither side pays for the other's plugins."""
    return {"PATH": f"{runtime.environment(()) / 'bin'}:/usr/bin:/bin", "LANG": "C.UTF-8"}


def shell(command, folder):
    return subprocess.run(command, shell=True, cwd=folder, env=environment(), capture_output=True).returncode


def one_cell(folders):
    with tempfile.TemporaryDirectory() as scratch:
        repo = Path(shutil.copytree(folders / "repo", Path(scratch, "repo")))
        for call in cell.calls():
            if call["action"] == "list":
                list(os.walk(repo))
            elif call["action"] == "read":
                (repo / call["path"]).read_text()
            elif call["action"] == "edit":
                (repo / call["path"]).write_text(
                    (repo / call["path"]).read_text().replace(call["old"], call["new"])
                )
            else:
                shell(call["command"], repo)
        shutil.copytree(folders / "hidden", repo, dirs_exist_ok=True)
        assert shell(cell.PYTEST, repo) == 0


def pytest_on(tree):
    with tempfile.TemporaryDirectory() as scratch:
        tree.write(Path(scratch))
        return shell(f"ulimit -t 1; ulimit -v 2000000; {cell.PYTEST}", scratch)  # a mutant may loop for ever


def each(function, items, threads=CORES):
    """Seconds for each item, with every core at work."""
    started = time.perf_counter()
    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(function, items))
    return (time.perf_counter() - started) / len(items)
