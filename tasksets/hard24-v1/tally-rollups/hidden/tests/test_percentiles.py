from math import ceil

import pytest

from tally import Rule, Store, Summary

QS = [n / 16 for n in range(1, 17)]


def seen(summary):
    return summary.count, [summary.quantile(q) for q in QS]


def exact(*values):
    """The answer for values that are all bin edges."""
    return len(values), [sorted(values)[ceil(q * len(values)) - 1] for q in QS]


def fill(store, at, *values, **labels):
    for value in values:
        store.record("t", value, at, **labels)


def summary_of(*values):
    summary = Summary()
    for value in values:
        summary.add(value)
    return summary


def test_fleet_view_leaves_each_host_alone():
    store = Store()
    fill(store, 60, 10, 10, 10, 500, host="web-1")
    fill(store, 60, 500, 500, 500, 500, 500, host="web-2")
    for _ in range(2):
        assert seen(store.window("t", 0, 300)) == exact(10, 10, 10, *[500] * 6)
    assert seen(store.window("t", 0, 300, host="web-1")) == exact(10, 10, 10, 500)
    assert Rule("t", "host", 0.5, 100).firing(store, 300) == ["web-2"]


@pytest.mark.parametrize("rolled", [False, True])
def test_wide_window_leaves_its_parts_alone(rolled):
    store = Store()
    fill(store, 0, 1, 1000)
    fill(store, 60, 20, 20)
    fill(store, 3600, 5, 20)
    if rolled:
        store.roll_up(7200)
    assert seen(store.window("t", 0, 7200)) == exact(1, 1000, 20, 20, 5, 20)
    assert [seen(step) for step in store.steps("t", 0, 120, 60)] == [exact(1, 1000), exact(20, 20)]
    assert seen(store.window("t", 0, 3600)) == exact(1, 1000, 20, 20)


@pytest.mark.parametrize("late_at", [130, 900])
@pytest.mark.parametrize("looked", [False, True])
def test_late_points_in_a_quiet_hour(late_at, looked):
    store = Store()
    fill(store, 120, 1, 10, 1000)
    store.roll_up(3600)
    if looked:
        assert seen(store.window("t", 0, 3600)) == exact(1, 10, 1000)
    fill(store, late_at, 100, 100)
    assert seen(store.window("t", 0, 3600)) == exact(1, 10, 100, 100, 1000)
    assert seen(store.window("t", 0, 1800)) == exact(1, 10, 100, 100, 1000)


def test_late_point_after_the_minutes_are_gone():
    store = Store(keep_minutes=0)
    fill(store, 120, 1, 1000)
    store.roll_up(3600)
    earlier = store.window("t", 0, 3600)
    fill(store, 120, 50)
    assert seen(store.window("t", 0, 3600)) == exact(1, 50, 1000)
    assert seen(earlier) == exact(1, 1000)


def test_result_is_a_snapshot():
    store = Store()
    fill(store, 0, 10, 1000)
    earlier = store.window("t", 0, 60)
    fill(store, 30, 1, 1, 1)
    assert seen(earlier) == exact(10, 1000)


def test_result_is_the_callers_to_change():
    store = Store()
    fill(store, 0, 10, 1000)
    store.window("t", 0, 60).add(1)
    store.window("t", 0, 60).merge(summary_of(2, 2))
    assert seen(store.window("t", 0, 60)) == exact(10, 1000)


@pytest.mark.parametrize("how", ["copy", "merge"])
@pytest.mark.parametrize("changed", [0, 1])
def test_summaries_are_independent(how, changed):
    original = summary_of(10, 1000)
    if how == "copy":
        other = original.copy()
    else:
        other = Summary()
        other.merge(original)
    pair = [original, other]
    pair[changed].add(1)
    pair[changed].merge(summary_of(2, 10))
    assert seen(pair[changed]) == exact(1, 2, 10, 10, 1000)
    assert seen(pair[1 - changed]) == exact(10, 1000)
