"""A finished run that tests may read, and copies that they may change."""

import shutil

import pytest

from runner.results.summarize import summarize
from runner.store import RunFolder
from tests.runner.report.story import told


@pytest.fixture(scope="session")
def story(tmp_path_factory, default_kind):
    return told(tmp_path_factory.getbasetemp())


@pytest.fixture(scope="session")
def result(story):
    return summarize(RunFolder.open(story))


@pytest.fixture
def copy(story, tmp_path):
    return shutil.copytree(story, tmp_path / "runs/story")
