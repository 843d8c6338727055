"""Root and an ordinary user take different paths into a sandbox."""

import pytest


@pytest.mark.slow
def test_an_ordinary_user_passes_the_conformance_suite(other_users, kind):
    user = other_users.add("plain")
    root = user.run("python", "-c", "from harness.files import INSTALLED; print(INSTALLED)").stdout.strip()
    suite = f"{root}/tests/harness/sandbox/test_conformance.py"
    output = user.run("python", "-m", "pytest", "-q", "-p", "no:cacheprovider", "-k", kind, suite).stdout
    assert " passed" in output
    assert "skipped" not in output
