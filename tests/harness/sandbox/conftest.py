import pytest

from harness.sandbox import Limits, SandboxSpec, sandbox

SMALL = Limits(memory=300 << 20, processes=40, disk=100 << 20)


@pytest.fixture(scope="session")
def boxes(kind):
    return sandbox(SandboxSpec(kind=kind, limits=SMALL))


@pytest.fixture
def box(boxes):
    with boxes.open() as opened:
        yield opened


@pytest.fixture
def sh(box):
    """Run a command on whatever the box holds."""
    return lambda command, seconds=60: box.run(box.tree, command, seconds)
