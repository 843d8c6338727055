"""A corner of benchmarks/coverage.py, which checks its own formulas against the product's as it runs."""

import runpy

import numpy
import pytest

from tests.support import ROOT


@pytest.fixture(scope="module")
def simulation():
    return runpy.run_path(ROOT / "benchmarks/coverage.py")


def test_the_intervals_cover_where_counting_cells_does_not(simulation):
    scenarios = [(6, 10, 0.9, (0.75, 0.5), 0), (24, 5, 0.6, (0.9, 0.75), 0)]
    found = simulation["coverage"](numpy.random.default_rng(1), 2000, scenarios)
    assert found["fixseal"].min() > 0.92
    assert found["cells taken as independent"].max() < 0.8


def test_batches_keep_false_keeps_rare_where_peeking_does_not(simulation):
    [(planned, peeking)] = simulation["false_keeps"](numpy.random.default_rng(1), 2000, [(5, 24, 1, 0.5)])
    assert 0 < planned < 0.025 and peeking > 0.05
