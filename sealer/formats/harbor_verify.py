"""An exported Harbor task's verifier: `verify.py REPO LOGS`. It imports only the standard library and pytest.

The reward is 1 only if every required test reported a pass in set-up, call and teardown, in a run that ended.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Generator
from contextlib import suppress
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
HOOKS = ("conftest.py", "*.pth", "sitecustomize*", "usercustomize*", "__pycache__", "*.pyc")


def verify(order: dict[str, Any], repo: Path, logs: Path) -> None:
    logs.mkdir(parents=True, exist_ok=True)
    (logs / "reward.txt").write_text("0\n")
    restore(order, repo)
    settings = {"PYTHONHASHSEED": "0", "PYTHONDONTWRITEBYTECODE": "1", "TZ": "UTC", "LANG": "C.UTF-8"}
    environment = {k: v for k, v in os.environ.items() if not k.startswith(("PYTHON", "PYTEST"))} | settings
    with tempfile.TemporaryFile() as report:
        command = [sys.executable, "-s", "-P", str(HERE / "verify.py"), str(report.fileno())]
        with suppress(subprocess.TimeoutExpired):
            subprocess.run(
                command,
                cwd=repo,
                env=environment,
                stdin=subprocess.DEVNULL,
                pass_fds=[report.fileno()],
                timeout=order["seconds"],
            )
        report.seek(0)
        try:
            passed = set(json.load(report))
        except (ValueError, TypeError):
            passed = set()
    missing = [id for id in order["required"] if id not in passed]
    (logs / "reward.txt").write_text("0\n" if missing else "1\n")
    print(f"{len(order['required']) - len(missing)} of {len(order['required'])} required tests passed")


def restore(order: dict[str, Any], repo: Path) -> None:
    """Drop added hooks, put the tests back as they were, and lay the hidden ones over them."""
    original = {repo / path for path in order["original"]}
    hooks = [path for pattern in HOOKS for path in repo.rglob(pattern) if path not in original]
    for path in (*hooks, *(repo / path for path in order["protected"])):
        for parent in reversed(path.relative_to(repo).parents[:-1]):
            if (repo / parent).is_symlink() or (repo / parent).is_file():
                (repo / parent).unlink()
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
    shutil.copytree(HERE / "files", repo, symlinks=True, dirs_exist_ok=True)


def run_tests(order: dict[str, Any], descriptor: int) -> None:
    """In a process of its own, which the submitted code may end. It reports only after pytest has."""
    import pytest

    reports: Counter[tuple[str, str, str]] = Counter()
    config, kept = order["config"], order["config"] + ".submitted"

    class Plugin:
        @pytest.hookimpl(wrapper=True, tryfirst=True)
        def pytest_load_initial_conftests(self) -> Generator[None, object, object]:
            if config:  # pytest has read the original options, and the tests get the submitted file
                os.unlink(config)
                with suppress(FileNotFoundError):
                    os.rename(kept, config)
            return (yield)

        def pytest_configure(self, config: pytest.Config) -> None:
            config.addinivalue_line("markers", "constraint: guards something that must not change")

        def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
            phase = "subtest" if isinstance(report, pytest.SubtestReport) else report.when
            reports[report.nodeid, phase, report.outcome] += 1

    def passed(id: str, skips: int) -> bool:
        phases = ("setup", "call", "teardown")
        against = [(phase, "skipped") for phase in phases] + [(p, "failed") for p in (*phases, "subtest")]
        each = all(reports[id, phase, "passed"] for phase in phases)
        return (
            each
            and not any(reports[id, *bad] for bad in against)
            and reports[id, "subtest", "skipped"] <= skips
        )

    if config:
        with suppress(FileNotFoundError):
            os.rename(config, kept)
        Path(config).write_bytes(order["config_text"].encode(errors="surrogateescape"))
    # Plugins are looked up before the repo is importable, so that it can offer none.
    options = [word for plugin in entry_points(group="pytest11") for word in ("-p", plugin.name)]
    options += ["--disable-plugin-autoload", "--rootdir=.", "--confcutdir=.", "-c", config or os.devnull]
    options += ["--continue-on-collection-errors", "--maxfail=0", "-o", "cache_dir=/tmp/.pytest_cache"]
    folders = [os.path.abspath(folder) for folder in (*order["pythonpath"], ".")]
    os.environ["PYTHONPATH"] = ":".join(folders)
    sys.path[:0] = folders
    pid = os.getpid()
    status = pytest.main([*options, *(f"./{path}" for path in order["files"])], [Plugin()])
    if status in (0, 1) and os.getpid() == pid:
        with open(descriptor, "w") as report:
            json.dump([id for id, skips in order["required"].items() if passed(id, skips)], report)


if __name__ == "__main__":
    given = json.loads((HERE / "order.json").read_text())
    if len(sys.argv) == 2:
        run_tests(given, int(sys.argv[1]))
    else:
        verify(given, Path(sys.argv[1]).resolve(), Path(sys.argv[2]))
