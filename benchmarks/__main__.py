"""Run the timings: `python -m benchmarks [--peers] [SECTION ...]`. Every model here is scripted."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import closing
from pathlib import Path

import runner
from benchmarks import cell, plain
from benchmarks.measure import best, marginal, timed
from harness.errors import SandboxError
from harness.files import home
from harness.records import digest
from harness.sandbox import SandboxSpec, choose, runtime, sandbox
from harness.sandbox.box import CORES
from sealer import mutants
from sealer.source import SHIPPED, load_set
from sealer.validate import sandbox_for, validate_set
from sealer.vault import open_vault, resolve
from sealer.vault.protocol import Grade, OpenRun
from tests.support import BIN, edited, write_set
from tests.support.model_server import ModelServer, Say, Use
from tests.support.sshd import PROGRAM, Sshd, new_key, public

PEERS = ("mini-swe-agent==2.4.6", "inspect-ai==0.3.299", "openai")


def show(what, figure):
    print(f"  {what:<58} {figure}", flush=True)


def evaluate(url, cells, *flags, taskset="set", watch=False):
    """`runner eval` with default settings. The run is left in `latest`."""
    out = Path("runs", uuid.uuid4().hex)
    model = ["--model", "openai/scripted", "--base-url", url]
    timing = timed(
        [BIN / "runner", "eval", "--bare", *model, "--taskset", taskset, "-k", cells, "--out", out, *flags],
        watch,
    )
    verdicts = [json.loads(path.read_text())["graded"] for path in out.glob("cells/*/*/*/verdict-1.json")]
    assert len({found["tree"] for found in verdicts if found["verdict"]["status"] == "solved"}) == cells
    return timing


def evaluate_from_python(cells):
    """The same calls, made by a function, so no model is asked."""

    def agent(issue, repo):
        for call in cell.calls():
            repo.call(call)

    started = time.perf_counter()
    result = runner.evaluate(agents={"function": agent}, taskset="set", repeats=cells, quiet=True)
    assert result.arms["function"].solved == cells
    return time.perf_counter() - started


def has_docker():
    try:
        return bool(choose("docker"))
    except SandboxError as error:
        show("Docker", f"skipped: {error}")
        return False


def peer(name, peers, cells):
    def script(request):
        if request.turn < 8:
            return Say(calls=[Use({"command": cell.as_shell(cell.calls()[request.turn])}, "bash")])
        submit = Use({"command": "echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT"}, "bash")
        return Say("Done.") if name == "inspect" else Say(calls=[submit])

    image = sandbox(SandboxSpec(kind="docker")).image if name == "mini-docker" else ""
    with ModelServer(script) as server:
        arguments = [
            name,
            cells,
            2 * CORES,
            Path("folders").absolute(),
            server.url,
            runtime.environment(()),
            image,
        ]
        return timed([peers / "bin/python", Path(__file__).with_name("peer.py"), *arguments]).seconds


def cells(peers):
    """The standard cell: marginal seconds, and throughput against plain subprocesses. Medians of three"""
    with ModelServer(cell.script()) as server:
        sides = {
            "plain subprocesses": lambda: plain.each(plain.one_cell, [Path("folders").absolute()] * 30),
            "fixseal, bubblewrap": lambda: marginal(lambda n: evaluate(server.url, n).seconds, 30, 150),
            "fixseal, bubblewrap, a Python agent": lambda: marginal(evaluate_from_python, 30, 150),
        }
        if docker := has_docker():
            sides["fixseal, Docker"] = lambda: marginal(
                lambda n: evaluate(server.url, n, "--sandbox", "docker").seconds, 16, 48
            )
        for name in ("inspect", "mini-bubblewrap", *["mini-docker"] * docker) if peers else ():
            sides[name] = lambda name=name: marginal(lambda n: peer(name, peers, n), 4, 32)
        rounds = [[side() for side in sides.values()] for _ in range(3)]
    found = [sorted(times) for times in zip(*rounds, strict=True)]
    for name, (least, median, most) in zip(sides, found, strict=True):
        show(name, f"{median:.3f} s ({least:.3f} to {most:.3f})   {found[0][1] / median:.2f}x")


def grading(peers):
    """Grading alone, against plain pytest on the same trees"""
    task = cell.source()
    trees = [
        edited(task.repo, {"shop/stock.py": cell.STOCK.replace(cell.BUG, cell.unique_fix())})
        for _ in range(300)
    ]
    base = plain.each(plain.pytest_on, [tree.changed(task.hidden) for tree in trees[:80]])
    show("plain pytest", f"{base:.3f} s")

    def through(place):
        with closing(open_vault(place)) as vault:
            where = {"run": uuid.uuid4().hex, "set": resolve(vault, "set").ref}
            vault.ask(OpenRun(**where, tasks=(task.id,), plan=digest(0)))

            def grade(tree):
                request = Grade(
                    **where, cell=uuid.uuid4().hex, task=task.id, changes=task.repo.changes_to(tree)
                )
                assert vault.ask(request).verdict.status == "solved"

            grade(trees[0])
            return plain.each(grade, trees, 16)

    local = through("vault")
    show("local vault", f"{local:.3f} s   {base / local:.2f}x")
    if PROGRAM:
        with Sshd(Path("sshd").absolute(), env={"FIXSEAL_HOME": os.environ["FIXSEAL_HOME"]}) as sshd:
            key = new_key(Path("key").absolute())
            sshd.authorize(
                f'restrict,command="{BIN}/sealer serve --vault {Path("vault").absolute()}" {public(key)}'
            )
            os.environ["FIXSEAL_SSH_COMMAND"] = sshd.client(key)
            remote = through(sshd.address())
        show("vault over loopback SSH", f"{remote:.3f} s   {remote / local - 1:+.0%} on local")


def validation(peers):
    """Validation of fix6-v1 with mutants, against plain pytest on the same trees"""
    taskset = load_set(SHIPPED / "fix6-v1")
    spec = sandbox_for(taskset.settings)
    validate_set(spec, taskset)
    started = time.perf_counter()
    assert validate_set(spec, taskset, mutants=True).valid
    ours = time.perf_counter() - started
    show("fixseal", f"{ours:.1f} s")
    own = [t.changed(s.hidden) for s in taskset.sources for t in (s.repo, *map(s.fixed, s.fixes))]
    mutated = [m.tree.changed(s.hidden) for s in taskset.sources for m in mutants.mutants(s)]
    for how, trees in ("each tree once", own + mutated), ("with the two reruns", 3 * own + mutated):
        theirs = len(trees) * plain.each(plain.pytest_on, trees)
        show(f"plain pytest, {how} ({len(trees)} runs)", f"{theirs:.1f} s   {theirs / ours:.2f}x")


def start(peers):
    """Start-up: the best of five"""
    with ModelServer(cell.script()) as server:
        show("a whole run of one cell", f"{min(evaluate(server.url, 1).seconds for _ in range(6)):.2f} s")
    for name in ("runner", "sealer"):
        show(f"{name} --help", f"{best([BIN / name, '--help']):.3f} s")
    if peers:
        for name in ("inspect", "mini-bubblewrap"):
            show(f"a whole run of one cell, {name}", f"{min(peer(name, peers, 1) for _ in range(5)):.2f} s")
        show("mini --help", f"{best([peers / 'bin/mini', '--help']):.3f} s")


def waiting(peers):
    """200 cells in flight, against a model that takes 2 s for each of its 9 replies"""
    with ModelServer(cell.script(latency=2)) as server:
        alone = evaluate(server.url, 1, watch="all")
        many = evaluate(server.url, 200, "--jobs", 200, watch="all")
        wall = evaluate(server.url, 200, "--jobs", 200).seconds  # watching the memory costs time
    with ModelServer(cell.script()) as server:
        computing = evaluate(server.url, 200).seconds
    show("wall time, against the model's 18 s", f"{wall:.1f} s   {wall / 18:.2f}x")
    show("the same cells with no latency", f"{computing:.1f} s")
    show(
        "peak memory for each further cell, sandboxes included",
        f"{(many.all_mb - alone.all_mb) / 199:.1f} MB",
    )


def scale(peers):
    """Many cells, and many files"""
    write_set(Path("large"), cell.source(padding=2000), name="large")
    with ModelServer(cell.script()) as server:
        for name in ("set", "large"):
            seconds = marginal(lambda n, name=name: evaluate(server.url, n, taskset=name).seconds, 10, 50)
            show(f"a cell, in a repo of {'2,004' if name == 'large' else 4} files", f"{seconds:.3f} s")
        for count in (500, 5000):
            timing = evaluate(server.url, count, watch=True)
            server.requests.clear()
            show(
                f"{count:,} cells",
                f"{timing.seconds / count:.3f} s a cell, runner's peak {timing.own_mb:.0f} MB",
            )
            for command in (
                ["resume"],
                ["verify"],
                ["report", "--html", "page.html"],
                ["whatif", "--calls", "20"],
            ):
                show(
                    f"  runner {command[0]}",
                    f"{timed([BIN / 'runner', command[0], 'latest', *command[1:]]).seconds:.1f} s",
                )
            if count == 500:
                show("  runner regrade", f"{timed([BIN / 'runner', 'regrade', 'latest']).seconds:.1f} s")
    show("runner history, over all those runs", f"{timed([BIN / 'runner', 'history']).seconds:.1f} s")
    for name in ("fix6-v1", "hard24-v1"):
        show(f"sealer seal {name}", f"{timed([BIN / 'sealer', 'seal', name]).seconds:.1f} s")


def install_peers():
    folder = home() / "cache/peers"
    if not (folder / "bin/mini").exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([folder / "bin/python", "-m", "pip", "install", "--quiet", *PEERS], check=True)
    # No peer may look anything up on the network, or stop to ask a question.
    os.environ.update(LITELLM_LOCAL_MODEL_COST_MAP="True", MSWEA_CONFIGURED="true", MSWEA_SILENT_STARTUP="1")
    return folder


SECTIONS = {section.__name__: section for section in (cells, grading, validation, start, waiting, scale)}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("sections", nargs="*", metavar="|".join(SECTIONS))
parser.add_argument("--peers", action="store_true", help="also time Inspect and mini-swe-agent, from PyPI")
asked = parser.parse_args()
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
installed = asked.peers and install_peers()
with tempfile.TemporaryDirectory(prefix="fixseal-bench-") as scratch:
    os.chdir(scratch)
    os.environ.update(FIXSEAL_HOME=f"{scratch}/home", MSWEA_GLOBAL_CONFIG_DIR=f"{scratch}/mini")
    write_set(Path("set"), cell.source(), name="standard")
    cell.write_folders(Path("folders"))
    print(f"{CORES} cores, Python {sys.version.split()[0]}")
    for name in asked.sections or SECTIONS:
        print(f"\n{SECTIONS[name].__doc__}", flush=True)
        SECTIONS[name](installed)
