"""Fixtures for every suite. A suite that needs a missing program skips, and under CI any skip fails."""

import gc
import os
import shutil
import tempfile
import warnings
from collections import Counter
from pathlib import Path

import hypothesis
import pytest

pytest.register_assert_rewrite("tests.support")

hypothesis.settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=60
)
hypothesis.settings.load_profile("seeded")


def pytest_configure(config):
    """No test sees the user's keys or vault. All workers share one cache of runtimes."""
    for name in list(os.environ):
        if name.endswith("_API_KEY") or name in ("FIXSEAL_MODEL", "FIXSEAL_SSH_COMMAND"):
            del os.environ[name]
    if not hasattr(config, "workerinput"):
        home = os.environ["FIXSEAL_HOME"] = tempfile.mkdtemp(prefix="fixseal-tests-")
        os.mkdir(f"{home}/cache")
        config.add_cleanup(lambda: shutil.rmtree(home, ignore_errors=True))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"CI allows no skip: {report.longrepr}"
    return report


def pytest_terminal_summary(terminalreporter):
    reasons = Counter(report.longrepr[2] for report in terminalreporter.stats.get("skipped", ()))
    for reason, count in reasons.items():
        terminalreporter.line(f"{reason} ({count} tests)")


@pytest.fixture
def workdir(tmp_path, monkeypatch):
    """An empty current folder, and a FIXSEAL_HOME with a vault of its own."""
    home, work = tmp_path / "home", tmp_path / "work"
    home.mkdir()
    work.mkdir()
    (home / "cache").symlink_to(Path(os.environ["FIXSEAL_HOME"], "cache"))
    monkeypatch.setenv("FIXSEAL_HOME", str(home))
    monkeypatch.chdir(work)
    return work


@pytest.fixture
def lab(tmp_path, monkeypatch):
    from tests.support.lab import Lab

    return Lab(tmp_path, monkeypatch)


@pytest.fixture(scope="session")
def other_users():
    from tests.support.users import Users

    if os.getuid():
        pytest.skip("only root can make other users")
    with tempfile.TemporaryDirectory(prefix="fixseal-users-", dir="/tmp") as folder:
        users = Users(Path(folder))
        yield users
        users.close()


def _need(kind):
    from harness.errors import SandboxError
    from harness.sandbox import choose

    # Docker's SDK leaves a socket open when no engine answers, and some later test would get the blame.
    with warnings.catch_warnings(action="ignore", category=ResourceWarning):
        try:
            return choose(kind)
        except SandboxError as error:
            reason = str(error)
        gc.collect()
    pytest.skip(reason)


@pytest.fixture(scope="session", params=["bubblewrap", pytest.param("docker", marks=pytest.mark.slow)])
def kind(request):
    """Each sandbox in turn."""
    return _need(request.param)


@pytest.fixture(scope="session")
def default_kind():
    return _need(None)


@pytest.fixture(scope="session")
def docker():
    return _need("docker")


@pytest.fixture(scope="session")
def bubblewrap():
    return _need("bubblewrap")
