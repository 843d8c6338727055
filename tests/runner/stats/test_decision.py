"""Each rule, and each outcome that it can have."""

import itertools
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from harness.errors import InputError
from harness.records import parse
from runner.stats.decision import Rule, Side, decide, lead_by_chance, level, reachable
from runner.stats.intervals import Score

BETTER = Rule()
CHEAPER = Rule(rule="cheaper", margin=0.15, measure="calls")
WINS = Rule(rule="wins", wins=2)


def batch(won=0, lost=0, both=0, neither=0, saving=0):
    outcomes = [(1, 0)] * won + [(0, 1)] * lost + [(1, 1)] * both + [(0, 0)] * neither
    return [(Side(a, 1, 0, 20 - saving + (-1) ** n), Side(b, 1, 0, 20)) for n, (a, b) in enumerate(outcomes)]


def said(rule, *done, batches=None):
    decision = decide(rule, done, batches or len(done))
    return decision.outcome, decision.label


@pytest.mark.parametrize(
    ("rule", "tasks", "expected"),
    [
        (BETTER, batch(won=6, both=4), ("KEEP", "shown")),
        (BETTER, batch(won=5), ("REVERT", "not shown")),  # the interval is above 0, and p is 0.0625
        (BETTER, batch(won=9, lost=4, both=10), ("REVERT", "not shown")),
        (BETTER, batch(both=24), ("REVERT", "not shown")),
        (BETTER, batch(lost=8, both=4), ("REVERT", "harm shown")),
        (CHEAPER, batch(both=30, saving=3), ("KEEP", "shown")),
        (CHEAPER, batch(both=8, saving=3), ("REVERT", "not shown")),  # too few tasks to rule out a loss
        (CHEAPER, batch(both=30, saving=0.1), ("REVERT", "not shown")),
        (CHEAPER, batch(both=30, saving=-3), ("REVERT", "not shown")),
        (CHEAPER, batch(both=1, saving=3), ("REVERT", "not shown")),
        (CHEAPER, batch(lost=12, both=18, saving=10), ("REVERT", "harm shown")),
        (WINS, batch(won=3, lost=1, both=4), ("KEEP", "shown")),
        (WINS, batch(won=2, lost=1, both=5), ("REVERT", "not shown")),
        (WINS, batch(lost=8), ("REVERT", "harm shown")),
    ],
)
def test_one_batch_is_decided_by_its_rule(rule, tasks, expected):
    assert said(rule, tasks) == expected


def test_one_unknown_cost_gives_no_decision():
    tasks = [*batch(both=30, saving=3), (Side(1, 1), Side(1, 1, 0, 20))]
    assert said(Rule(rule="cheaper", margin=0.15, measure="cost"), tasks) == (None, "unknown cost")


def test_batches_spend_one_percent_early_and_four_at_the_end():
    assert [level(n, 3) for n in (1, 2, 3)] == approx([0.005, 0.005, 0.04])
    assert [sum(level(n, count) for n in range(1, count + 1)) for count in range(1, 9)] == approx([0.05] * 8)


def test_an_early_keep_needs_more_than_a_single_look_would():
    assert said(BETTER, batch(won=7), batches=2) == ("CONTINUE", "not shown yet")
    assert said(BETTER, batch(won=8), batches=2) == ("KEEP", "shown")
    assert "99% interval" in decide(BETTER, [batch(won=8)], 2).why


def test_batches_are_pooled_and_clear_harm_ends_them_early():
    assert said(BETTER, batch(won=3, both=2), batch(won=3, both=2)) == ("KEEP", "shown")
    assert said(BETTER, batch(won=3), batch(won=3, lost=1)) == ("REVERT", "not shown")
    assert said(BETTER, batch(lost=12), batches=3) == ("REVERT", "harm shown")


def test_cheaper_goes_on_while_a_loss_may_be_within_its_margin():
    assert said(CHEAPER, batch(lost=14, both=86, saving=3), batches=2)[0] == "CONTINUE"
    assert said(CHEAPER, batch(lost=40, both=60, saving=3), batches=2) == ("REVERT", "harm shown")


def test_wins_needs_its_lead_in_every_batch():
    assert said(WINS, batch(won=8), batches=2)[0] == "CONTINUE"
    assert said(WINS, batch(won=1, both=7), batches=2)[0] == "REVERT"
    assert said(WINS, batch(won=8), batch(won=1))[0] == "REVERT"
    assert said(WINS, batch(won=2), batch(won=2))[0] == "KEEP"


def test_equal_arms_at_three_quarters_lead_by_two_of_eight_cells_19_percent_of_the_time():
    decision = decide(WINS, [batch(won=2, both=5, neither=1)])
    assert round(decision.by_chance, 2) == 0.19
    assert f"Equal arms at 75% would reach KEEP {decision.by_chance:.1%} of the time" in decision.why


@given(st.integers(1, 5), st.integers(1, 4), st.floats(0, 1).map(lambda share: round(share, 2)))
def test_a_lead_by_chance_is_the_sum_over_every_outcome(wins, cells, rate):
    expected = sum(
        math.prod(rate if solved else 1 - rate for solved in outcome)
        for outcome in itertools.product((0, 1), repeat=2 * cells)
        if sum(outcome[:cells]) - sum(outcome[cells:]) >= wins
    )
    assert lead_by_chance(wins, cells, rate) == approx(expected, abs=1e-12)


def test_better_needs_six_tasks_that_the_control_fails():
    assert [reachable(BETTER, [[Score(0, 3)] * n]) for n in (5, 6)] == [False, True]
    assert [reachable(BETTER, [[Score(0, 1)] * n + [Score(1, 1)] * 20]) for n in (5, 6)] == [False, True]
    assert [reachable(WINS, [[Score(0, 1)] * n]) for n in (1, 2)] == [False, True]


def test_a_keep_that_rests_on_the_controls_crashes_is_no_decision():
    crash = (Side(1, 1), Side(0, 1, 1))
    assert said(BETTER, [*batch(won=5), crash]) == (None, "crashes")
    assert said(BETTER, [*batch(won=6), crash]) == ("KEEP", "shown")


def test_a_revert_that_rests_on_the_treatments_crashes_is_no_decision():
    crash = (Side(0, 1, 1), Side(0, 1))
    assert said(BETTER, [*batch(won=5), crash]) == (None, "crashes")
    assert said(BETTER, [*batch(won=1), crash]) == ("REVERT", "not shown")


def test_crashing_early_is_not_a_saving():
    crashes = [(Side(0, 1, 1, 1), Side(0, 1, 0, 20))] * 10
    assert said(CHEAPER, [*batch(both=30), *crashes]) == (None, "crashes")


@given(*[st.integers(0, 15)] * 3)
def test_two_arms_cannot_each_be_better_than_the_other(won, lost, both):
    outcomes = {said(BETTER, batch(a, b, both + 1))[0] for a, b in ((won, lost), (lost, won))}
    assert "REVERT" in outcomes
    assert "KEEP" not in outcomes or max(won, lost) >= 6


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"rule": "wins"}, "needs `wins`"),
        ({"rule": "cheaper", "margin": 0.1}, "needs `measure`"),
        ({"rule": "cheaper", "margin": 5, "measure": "cost"}, "margin"),
        ({"margin": 0.1}, "belongs to the rule `cheaper`"),
        ({"rule": "best"}, "better"),
    ],
)
def test_a_rule_with_the_wrong_keys_is_refused(keys, cause):
    with pytest.raises(InputError, match=cause):
        parse(Rule, keys, "runner.toml")
