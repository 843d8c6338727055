"""Plans made from the text of an experiment's file."""

import pytest

from runner.plan.config import Options
from runner.plan.experiment import Experiment
from tests.support.agents import save


@pytest.fixture
def plan(workdir):
    def make(text, files=None, agents=None, **options):
        save({"runner.toml": text, **(files or {})})
        return Experiment(Options(**options), agents).plan()

    return make
