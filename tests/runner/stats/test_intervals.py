"""Intervals and exact tests, against published values and against their definitions."""

import itertools
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy.stats import ttest_1samp
from statsmodels.stats.contingency_tables import mcnemar

from runner.stats.intervals import (
    Score,
    difference,
    exact_p,
    holm,
    mean_interval,
    pass_all,
    pass_at,
    rate,
    wilson,
)

# The published rows come from public transcriptions, among them the tests of the R packages ratesci
# and contingencytables.

# Newcombe 1998, Statistics in Medicine 17:857-872, method 3. Solved, n, limits.
WILSON = [
    (81, 263, 0.2553, 0.3662),
    (15, 148, 0.0624, 0.1605),
    (0, 20, 0, 0.1611),
    (1, 29, 0.0061, 0.1718),
]
# Newcombe 1998, Statistics in Medicine 17:2635-2650, Table III, method 10.
# Solved by both, by a alone, by b alone, by neither; limits.
PAIRED = [
    (36, 12, 2, 0, 0.0569, 0.3404),
    (20, 12, 2, 16, 0.0562, 0.3292),
    (18, 12, 2, 18, 0.0562, 0.329),
    (36, 14, 0, 0, 0.1528, 0.4167),
    (35, 14, 0, 1, 0.1461, 0.4175),
    (18, 14, 0, 18, 0.1441, 0.3963),
    (2, 97, 1, 0, 0.8721, 0.9854),
    (1, 97, 1, 1, 0.8736, 0.985),
    (0, 29, 1, 0, 0.6666, 0.9882),
    (2, 98, 0, 0, 0.9178, 0.9945),
    (1, 98, 0, 1, 0.9171, 0.9916),
    (0, 30, 0, 0, 0.8395, 1.0),
    (54, 0, 0, 0, -0.0664, 0.0664),
    (53, 0, 0, 1, -0.0729, 0.0729),
    (30, 0, 0, 24, -0.0358, 0.0358),
    (29, 0, 0, 25, -0.0354, 0.0354),
    (28, 0, 0, 26, -0.0352, 0.0352),
    (27, 0, 0, 27, -0.0351, 0.0351),
]
# Not published: worked from the formulas in docs/statistics.md. Tasks of a, of b; limits of a, b, a - b.
REPEATS = [
    ("2/2 2/2 2/2 1/2", "2/2 2/2 2/2 2/2", (0.433596, 0.984617), (0.510109, 1.0), (-0.566404, 0.377005)),
    ("2/2 2/2 2/2 2/2", "1/1 1/1 1/1 1/1", (0.510109, 1.0), (0.510109, 1.0), (-0.489891, 0.489891)),
    (
        "3/3 3/3 2/3 3/3 1/3 3/3 0/3 2/3 3/3 3/3 2/3 3/3",
        "3/3 2/3 1/3 3/3 0/3 2/3 0/3 1/3 3/3 1/3 2/3 0/3",
        (0.540029, 0.912541),
        (0.29031, 0.70969),
        (0.007768, 0.4934),
    ),
    (
        "3/3 1/2 4/5 0/1 2/2 1/4",
        "2/3 0/2 3/4 0/2 1/1 0/4",
        (0.279458, 0.844075),
        (0.145432, 0.727719),
        (-0.172001, 0.477527),
    ),
    (
        "1/2 1/2 1/2 1/2 1/2 1/2 1/2 1/2 1/2 1/2",
        "1/2 1/2 1/2 1/2 1/2 1/2 1/2 1/2 1/2 1/2",
        (0.299298, 0.700702),
        (0.299298, 0.700702),
        (-0.283835, 0.283835),
    ),
]

score = st.integers(1, 6).flatmap(lambda k: st.builds(Score, st.integers(0, k), st.just(k)))
arm = st.lists(score, min_size=1, max_size=30)
pairs = st.lists(st.tuples(score, score), min_size=1, max_size=30)
counts = st.integers(0, 40)


def once(solved, n):
    return [Score(1, 1)] * solved + [Score(0, 1)] * (n - solved)


def table(both, only_a, only_b, neither):
    a = once(both + only_a, both + only_a + only_b + neither)
    return a, once(both, both + only_a) + once(only_b, only_b + neither)


def written(text):
    return [Score(*map(int, task.split("/"))) for task in text.split()]


@pytest.mark.parametrize(("solved", "n", "low", "high"), WILSON)
def test_one_repeat_gives_the_published_wilson_limits(solved, n, low, high):
    assert rate(once(solved, n)) == approx((solved / n, low, high), abs=1e-4)


@pytest.mark.parametrize(("both", "only_a", "only_b", "neither", "low", "high"), PAIRED)
def test_one_repeat_gives_the_published_paired_limits(both, only_a, only_b, neither, low, high):
    assert difference(*table(both, only_a, only_b, neither))[1:] == approx((low, high), abs=1e-4)


def test_one_repeat_gives_the_published_exact_p():
    assert exact_p(*table(10, 6, 16, 10)) == approx(0.052479, abs=1e-6)  # from contingencytables


@pytest.mark.parametrize(("a", "b", "of_a", "of_b", "gap"), REPEATS)
def test_repeats_give_the_worked_limits(a, b, of_a, of_b, gap):
    a, b = written(a), written(b)
    found = (*rate(a)[1:], *rate(b)[1:], *difference(a, b)[1:])
    assert found == approx((*of_a, *of_b, *gap), abs=1e-6)


@pytest.mark.parametrize(
    ("scores", "low", "high"),
    [
        (once(5, 6), 43.6, 97.0),
        (once(6, 6), 61.0, 100),
        (once(8, 8), 67.6, 100),
        (written("2/2 2/2 2/2 2/2"), 51.0, 100),
    ],
)
def test_small_sets_give_the_limits_that_the_docs_quote(scores, low, high):
    assert [round(100 * limit, 1) for limit in rate(scores)[1:]] == [low, high]


@given(arm)
def test_a_rate_lies_inside_its_limits_and_mirrors_its_failures(scores):
    value, low, high = rate(scores)
    assert 0 <= low <= value <= high <= 1
    assert rate([Score(k - solved, k) for solved, k in scores]) == approx((1 - value, 1 - high, 1 - low))


@given(arm)
def test_repeats_are_worth_no_more_than_their_cells_and_no_less_than_their_tasks(scores):
    value, low, high = rate(scores)
    cells, tasks = wilson(value, sum(k for _, k in scores)), wilson(value, len(scores))
    assert cells.high - cells.low - 1e-9 <= high - low <= tasks.high - tasks.low + 1e-9


@given(st.lists(st.booleans(), min_size=1, max_size=30), st.integers(2, 10))
def test_repeats_that_always_agree_add_nothing(outcomes, k):
    assert rate([Score(k * solved, k) for solved in outcomes]) == approx(
        rate(once(sum(outcomes), len(outcomes)))
    )


@given(pairs, st.randoms(use_true_random=False))
def test_a_difference_ignores_the_order_of_tasks_and_mirrors_when_arms_swap(tasks, random):
    a, b = zip(*tasks, strict=True)
    value, low, high = difference(a, b)
    assert -1 <= low <= value <= high <= 1
    random.shuffle(tasks)
    x, y = zip(*tasks, strict=True)
    assert difference(y, x) == approx((-value, -high, -low), abs=1e-9)
    assert exact_p(y, x) == approx(exact_p(a, b))


@given(counts, counts, counts)
def test_the_exact_p_at_one_repeat_is_mcnemars(both, only_a, only_b):
    expected = mcnemar([[both, only_a], [only_b, 1]], exact=True).pvalue
    assert exact_p(*table(both, only_a, only_b, 1)) == approx(expected)


@given(st.lists(st.tuples(score, score), min_size=1, max_size=8))
def test_the_exact_p_counts_every_flip_of_signs(tasks):
    gaps = [Fraction(*a) - Fraction(*b) for a, b in tasks]
    sums = [sum(signed) for signed in itertools.product(*((gap, -gap) for gap in gaps))]
    as_far = sum(abs(total) >= abs(sum(gaps)) for total in sums)
    assert exact_p(*zip(*tasks, strict=True)) == approx(as_far / len(sums))


def test_the_exact_p_holds_for_thousands_of_tasks():
    assert exact_p(*table(0, 2600, 2400, 0)) == approx(mcnemar([[0, 2600], [2400, 0]]).pvalue)


def test_holm_multiplies_by_the_hypotheses_left_and_never_falls():
    assert holm([0.01, 0.04, 0.03]) == approx([0.03, 0.06, 0.06])
    assert (holm([0.2]), holm([])) == ([0.2], [])


def test_a_mean_has_students_interval():
    values = [-3, -1, -4, 1, -5]
    assert mean_interval(values, 0.04)[1:] == approx(tuple(ttest_1samp(values, 0).confidence_interval(0.96)))
    assert mean_interval([-3]) is None


def test_pass_at_k_and_pass_all_k_give_the_worked_values():
    assert pass_at([Score(2, 5)], 2) == approx(0.7)
    assert pass_all([Score(3, 4)], 2) == approx(0.5)


def test_a_task_with_fewer_than_k_scored_repeats_is_left_out_of_pass_at_k():
    assert (pass_at([Score(1, 1)], 2), pass_all([Score(1, 1)], 2)) == (None, None)
    assert pass_at([Score(2, 5), Score(0, 1)], 2) == approx(0.7)


@given(score, st.data())
def test_pass_at_k_is_the_share_of_all_draws_of_k_repeats(task, data):
    k = data.draw(st.integers(1, task.scored))
    draws = list(itertools.combinations([n < task.solved for n in range(task.scored)], k))
    assert pass_at([task], k) == approx(sum(map(any, draws)) / len(draws))
    assert pass_all([task], k) == approx(sum(map(all, draws)) / len(draws))
