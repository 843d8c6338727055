"""How many tasks a difference needs."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.errors import InputError
from runner.stats.power import smallest_difference, tasks_needed


@pytest.mark.parametrize(("tasks", "points"), [(30, 27), (100, 15), (500, 7)])
def test_the_smallest_differences_are_those_that_the_docs_quote(tasks, points):
    assert round(100 * smallest_difference(tasks, 0.3)) == points


def test_twelve_tasks_or_fewer_can_show_nothing():
    assert {smallest_difference(tasks, 0.3) for tasks in range(1, 13)} == {None}


def test_ten_points_need_234_tasks():
    assert tasks_needed(0.1, 0.3) == math.ceil(((1.95996 * 0.3**0.5 + 0.84162 * 0.29**0.5) / 0.1) ** 2) == 234


def test_no_difference_needs_fewer_tasks_than_the_exact_test_does():
    assert tasks_needed(1, 1) == 6
    assert smallest_difference(5, 1) is None


@given(st.integers(6, 10_000), st.floats(0.05, 1), st.floats(0.5, 0.99), st.integers(1, 5))
def test_each_question_is_the_inverse_of_the_other(tasks, psi, power, repeats):
    if found := smallest_difference(tasks, psi, power, repeats):
        assert tasks_needed(found, psi, power, repeats) == tasks


@pytest.mark.parametrize(
    "figures",
    [
        (0, 0.3),
        (-0.1, 0.3),
        (10, 0.3),
        (0.4, 0.3),
        (1e-300, 0.3),
        (math.nan, 0.3),
        (0.1, math.nan),
        (0.1, 0.3, math.nan),
    ],
)
def test_impossible_figures_are_refused(figures):
    with pytest.raises(InputError):
        tasks_needed(*figures)
