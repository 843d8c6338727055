"""What a command's processes use: CPU time, memory, and time as an unloaded machine would count it."""

import os
import resource
import time

_TICK = os.sysconf("SC_CLK_TCK")
_PAGE = os.sysconf("SC_PAGE_SIZE")
_SLOWEST = 50  # however busy the machine, the clock runs at least at this fraction of real time


def _reaped_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _read(pid: str, name: str) -> bytes:
    try:
        with open(f"/proc/{pid}/{name}", "rb", buffering=0) as file:
            return file.readall()
    except OSError:  # it has just ended
        return b""


class Meter:
    """Covers every process in the box but the guest itself."""

    def __init__(self) -> None:
        self.cpu = 0.0
        self.seconds = 0.0
        """Time spent computing or asleep. Time spent waiting for a free core is left out."""
        self.sampled = time.monotonic()
        self._before = _reaped_cpu()
        self._resident: dict[str, int] = {}

    def sample(self, ended: bool = False) -> None:
        ticks, runnable, self._resident = 0, ended, {}
        for pid in os.listdir("/proc"):
            if pid.isdigit() and pid != "1" and (fields := _read(pid, "stat").rpartition(b") ")[2].split()):
                ticks += sum(map(int, fields[11:15]))
                runnable |= fields[0] == b"R"
                self._resident[pid] = int(fields[21]) * _PAGE
        now, cpu = time.monotonic(), max(self.cpu, _reaped_cpu() - self._before + ticks / _TICK)
        passed = now - self.sampled
        self.seconds += max(min(passed, cpu - self.cpu), passed / _SLOWEST) if runnable else passed
        self.sampled, self.cpu = now, cpu

    def exceeds(self, memory: int) -> bool:
        """Resident sizes count shared pages many times, so a suspect is measured again, properly."""
        return sum(self._resident.values()) > memory and sum(map(self._share, self._resident)) > memory

    def _share(self, pid: str) -> int:
        _, found, rest = _read(pid, "smaps_rollup").partition(b"\nPss:")
        return int(rest.split()[0]) << 10 if found else self._resident[pid]
