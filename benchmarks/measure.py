"""Time a command, and watch its memory."""

import contextlib
import subprocess
import tempfile
import time
from pathlib import Path
from typing import NamedTuple


class Timing(NamedTuple):
    seconds: float
    own_mb: float
    """The peak resident size of the command's own process."""
    all_mb: float
    """The peak proportional size of it and all its descendants, if that was asked for."""


def timed(command, watch=False, **options):
    started, own, everything = time.perf_counter(), 0, 0
    with tempfile.TemporaryFile("w+") as output:
        with subprocess.Popen(list(map(str, command)), stdout=output, stderr=output, **options) as process:
            while watch and process.poll() is None:
                own = max(own, _kilobytes(process.pid, "status", "VmHWM:"))
                if watch == "all":
                    everything = max(
                        everything, sum(_kilobytes(p, "smaps_rollup", "Pss:") for p in _family(process.pid))
                    )
                with contextlib.suppress(subprocess.TimeoutExpired):
                    process.wait(3 if watch == "all" else 0.2)
        seconds = time.perf_counter() - started
        output.seek(0)
        assert process.returncode == 0, (
            f"{command} exited with {process.returncode}:\n{output.read()[-3000:]}"
        )
    return Timing(seconds, own / 1024, everything / 1024)


def best(command, times=5, **options):
    return min(timed(command, **options).seconds for _ in range(times))


def marginal(run, few, many):
    """Seconds for one more cell, so that start-up counts for no side."""
    run(1)
    return (run(many) - run(few)) / (many - few)


def _kilobytes(pid, file, key):
    with contextlib.suppress(OSError, IndexError):
        return int(Path(f"/proc/{pid}/{file}").read_text().split(key)[1].split()[0])
    return 0


def _family(pid):
    yield pid
    for children in Path(f"/proc/{pid}/task").glob("*/children"):
        with contextlib.suppress(OSError):
            for child in children.read_text().split():
                yield from _family(child)
